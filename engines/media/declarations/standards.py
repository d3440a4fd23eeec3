"""Labels that a standard defines: IPTC's, and China's GB 45438."""

import re
from collections.abc import Iterator

from ganscope.engines.media.declarations.source_types import VOCABULARY, source_term, source_type
from ganscope.engines.media.declarations.statement import Statement, quoted
from ganscope.engines.media.metadata.fields import Metadata

_NO_SYSTEM = re.compile(r"(no|none|no[ _]ai\b.*|not[ _](used|applicable)|n/?a|false|null|unknown|0|-*)", re.IGNORECASE)
_ONLY_ENHANCES = re.compile(r"de-?nois|noise|upscal|super.?res|sharpen|gigapixel", re.IGNORECASE)
_AIGC_DOUBTS = {"2": "possibly", "3": "suspected to be"}


def own_source_term(metadata: Metadata) -> str | None:
    terms = [source_term(value) for value in metadata.values("DigitalSourceType")]
    return next((term for term in terms if source_type(term).extent), terms[0] if terms else None)


def denies_generation(metadata: Metadata) -> bool:
    """Whether the file's own source type says that no model made any of it, which outranks a vaguer label."""
    term = own_source_term(metadata)
    return term in VOCABULARY and term != "composite" and not source_type(term or "").extent


def iptc_source_type(metadata: Metadata) -> Iterator[Statement]:
    own = source_type(own_source_term(metadata) or "")
    if own.extent:
        yield Statement(own.extent, f"Its IPTC metadata declares it {own.meaning}.")
        return
    placed = (source_type(source_term(value)) for value in metadata.values("Pantry/DigitalSourceType"))
    if any(one.extent in ("generated", "edited") for one in placed):
        sentence = "Its IPTC metadata declares that a trained model made or edited a picture that was placed in it"
        if denies_generation(metadata):
            yield Statement("suspected", f"{sentence}, though it calls the whole {own.meaning}.")
        else:
            yield Statement("edited", f"{sentence}.")


def iptc_ai_system(metadata: Metadata) -> Iterator[Statement]:
    system, prompt = (_meant(metadata.first(name)) for name in ("AISystemUsed", "AIPromptInformation"))
    if not system and not prompt:
        return
    named = f"names the AI system that was used, {quoted(system)}" if system else "gives the prompt of an AI system"
    if denies_generation(metadata) or (not prompt and _ONLY_ENHANCES.search(system or "")):
        yield Statement("suspected", f"Its IPTC metadata {named}, which may only have enhanced a photo.")
    else:
        version = metadata.first("AISystemVersionUsed")
        yield Statement("involved", f"Its IPTC metadata {named}.", system, prompt=prompt, model=version)


def china_label(metadata: Metadata) -> Iterator[Statement]:
    for field, found in metadata.objects:
        if "Label" in found and ("ContentProducer" in found or "AIGC" in field.name.upper() + field.value[:20]):
            label = str(found["Label"])
            if label == "1":
                yield Statement("involved", "Its AIGC label, under China's GB 45438, declares it made with AI.")
            elif doubt := _AIGC_DOUBTS.get(label):
                yield Statement("suspected", f"Its AIGC label, under China's GB 45438, calls it {doubt} made with AI.")


def _meant(value: str | None) -> str | None:
    """A form that must be filled in gets "none" where no AI was used."""
    return None if value is None or _NO_SYSTEM.fullmatch(value) else value
