"""How the results were made, how often they are wrong, and what they cannot show."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import shorten

from ganscope.app import wording
from ganscope.app.reports.blocks import Block, Section, Table, Text
from ganscope.app.reports.naming import joined
from ganscope.app.reports.options import SECTIONS
from ganscope.app.reports.scope import Scope
from ganscope.engines.models.card import FUSION, Card
from ganscope.engines.models.file import Model
from ganscope.engines.regions import names
from ganscope.engines.registry import ENGINES, title_of

LIMITS = [
    "No verdict says that a picture is a true photograph. Compression and resizing erase a generator's traces.",
    "Generators differ, and new ones appear monthly. A GAN, or a diffusion model or other generator of today, that was "
    "not measured may be missed more often than those that were.",
    "The score is not the probability that a file was generated, which also depends on everything else known about it. "
    "Where few files are generated, many of those accused will be false alarms.",
    "Error rates were measured on public sets of still pictures. Video, computer graphics and pictures that a phone or "
    "editor enhanced with a neural network may fare worse.",
    "A small generated part of a real photo may be missed. A real photo may also be used to deceive, which no verdict "
    "here can show.",
    "Metadata can be forged or removed. Content Credentials were checked offline, without revocation lists.",
]
_MOST_DATA_LETTERS = 300
UNMEASURED = (
    "No measurement by generator is at hand for this combination of models. They may miss most pictures from diffusion "
    "models and other generators of today."
)
_READING = "Each file was read without being changed, and its SHA-256 identifies the bytes that were analysed."
_AS_NOW = "This describes the engines as they are now. The models that gave these results may have worked otherwise."
_WEIGHING = [
    "The engines' evidence is weighed into a likelihood ratio: how much likelier it is from a generated picture than "
    "from a real one. The score is the probability of generation if both were equally likely beforehand.",
    "Names, formats and metadata do not enter the score, though a file that declares an AI origin is called likely "
    "generated.",
]


def method_sentences(scope: Scope) -> list[str]:
    if not scope.settings:
        return [_READING]
    # A stored result may name an engine that this installation lacks.
    engines = [
        ENGINES[name].method if name in ENGINES else f"The {name} engine is not installed here to describe itself."
        for name in scope.settings.engines
    ]
    has_parts = any(record.regions or record.parent for record in scope.sample)
    sentences = [_READING, *engines, *_WEIGHING]
    if has_parts:
        sentences.append(names.METHOD)
    if scope.other_models:
        sentences.append(_AS_NOW)
    return sentences


def method(scope: Scope) -> Iterator[Block]:
    yield Section(SECTIONS["method"])
    yield Text("heading", "Method")
    yield from (Text("bullet", sentence) for sentence in method_sentences(scope))
    yield from _error_rates(scope)
    yield from _generators(scope)
    yield Text("heading", "Limits")
    yield from (Text("bullet", sentence) for sentence in LIMITS)
    yield from _models(scope)


def _error_rates(scope: Scope) -> Iterator[Block]:
    yield Text("heading", "Error rates")
    if not scope.error_rates:
        yield Text("body", "Error rates have not been measured for these kinds of file with these models.")
    for regime, rates in scope.error_rates.items():
        header, rows = wording.rates_table(rates)
        cost = "" if rates.cllr is None else f" Cllr is {rates.cllr:.2f}, where 0 is perfect and 1 is no help."
        yield Table(rows, (0.3, 0.14, 0.28, 0.28), header, caption=wording.rates_caption(rates, regime) + cost)


def _generators(scope: Scope) -> Iterator[Block]:
    yield Text("heading", "Generators that were measured")
    card = measured_fusion(scope)
    if not card:
        yield Text("body", UNMEASURED)
        return
    yield Text(
        "caption",
        "Missed means not called likely generated. Small means shrunk to 256 px and saved as JPEG, as an avatar is. "
        "Today's generators are diffusion models and their successors. Brackets give 95% intervals.",
    )
    small = {(name, kind): rates for name, kind, _, *rates in wording.generators_table(card, "shared")[1]}
    by_kind = defaultdict(list)
    for name, kind, *cells in wording.generators_table(card, "original")[1]:
        by_kind[kind].append((name, *cells, *small.get((name, kind), ("", ""))))
    for kind, rows in by_kind.items():
        header = (kind, "Pictures", "Missed", "Wrongly cleared", "Missed if small", "Wrongly cleared if small")
        yield Table(rows, (0.29, 0.09, 0.155, 0.155, 0.155, 0.155), header)


def measured_fusion(scope: Scope) -> Card | None:
    """The fusion's card, if its table of generators was measured with the very models that were used."""
    used = {model.kind: model.sha256 for model in scope.used if model.kind != FUSION}
    fusion = scope.models.get(FUSION)
    return fusion.card if fusion and fusion.card.generators and fusion.card.members == used else None


def _models(scope: Scope) -> Iterator[Block]:
    if not scope.used:
        return
    # Models that were trained together say the same of their data.
    told_by = defaultdict(list)
    for model in scope.used:
        told_by[_origin(scope.models.get(model.kind))].append(model.name)
    yield Text("heading", "Models")
    rows = [(title_of(model.kind), model.name, model.sha256) for model in scope.used]
    yield Table(rows, (0.16, 0.2, 0.64), ("Model", "Name", "SHA-256"))
    yield from (Text("caption", f"{', '.join(names)}. {origin}") for origin, names in told_by.items())


def _origin(model: Model | None) -> str:
    if not model:
        return "No longer on this machine."
    card = model.card
    data = shorten(card.data, _MOST_DATA_LETTERS, placeholder=" …")
    return joined(
        (f"Data: {data}", f"Terms: {card.terms}", card.simulated_fakes_only and wording.SIMULATED_CAUTION), "\n"
    )
