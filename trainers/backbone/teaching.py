"""Teaching the texture engine a generator: one more head, beside those that it has."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from ganscope.engines.analysis import worker_analyser
from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.backbone.detector import taught_input, taught_signal
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.views import views_of
from ganscope.engines.examination import Part
from ganscope.engines.finding import unfit_for_textures
from ganscope.engines.jobs.parallel import map_in_processes
from ganscope.engines.jobs.progress import Progress, Work, as_part
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.card import FUSION, SIMULATED, TAUGHT, Rule, Term
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration
from ganscope.trainers.backbone.lessons import LEAST_EXAMPLES, LEAST_REALS, Change, Taught
from ganscope.trainers.backbone.real_reference import read_reference
from ganscope.trainers.calibration.bounds import supported_bounds
from ganscope.trainers.calibration.measuring import by_pixels
from ganscope.trainers.calibration.rules import logistic
from ganscope.trainers.data.dataset import Sample, processes_for
from ganscope.trainers.data.handling import LEAST_VARIANTS, variants
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.run import Run

_MOST_EXAMPLES, _MOST_REALS, _FOLDS = 150, 100, 5
# The shipped heads keep their own share of false alarms, so this one gets little more.
_FALSE_ALARMS, _FALSE_ALARMS_OF_OWN_REALS, _LEAST_ODDS = 0.002, 0.005, 9
_STRENGTH, _OWN_REALS_SHARE = 0.02, 0.3


class _Seen(NamedTuple):
    """`inputs` has a row for each variant, the picture as it is first. `parts` is what the models in use find."""

    sample: Sample
    inputs: np.ndarray
    parts: list[Part]


def teach(examples: list[Sample], reals: list[Sample], run: Run) -> Work[Taught]:
    settings = Settings.current(device="cpu")
    base, design = settings.by_kind["backbone"], _design_of(settings)
    _require_enough(len(examples), len(reals))
    chosen = [*_first(examples, _MOST_EXAMPLES), *_first(reals, _MOST_REALS)]
    looking = map_in_processes("Reading pictures", partial(_look, settings, design), chosen, processes_for(len(chosen)))
    seen = [one for one in (yield from as_part(looking, 0, 0.95)) if one]
    fake = np.array([one.sample.fake for one in seen])
    _require_enough(fake.sum(), (~fake).sum())
    yield Progress("Fitting the head", 0, 0)
    head, own_logits, reference_logits = _fit(seen)
    signal, kind = taught_signal(len(design.taught)), SIMULATED if examples[0].kind == SIMULATED else TAUGHT
    rules = _rules(signal, kind, own_logits[fake], own_logits[~fake], reference_logits)
    name = run.name or run.out.stem
    card = msgspec.structs.replace(
        base.card,
        name=name,
        preprocessing=msgspec.to_builtins(msgspec.structs.replace(design, taught=(*design.taught, name))),
        calibration=[*base.card.calibration, *rules],
        measured=[],
        extends=base.card.extends or base.sha256,
        command=run.command,
        seed=run.seed,
        data=f"{base.card.data}. Taught on {fake.sum():,} examples and {(~fake).sum():,} real photos",
    )
    arrays = {f"taught.{len(design.taught)}.{part}": array for part, array in head.items()}
    model = run.save(card, base.arrays() | arrays)
    engines = [model if engine == "backbone" else settings.by_kind[engine] for engine in settings.running]
    taught = Calibration.of(engines, settings.by_kind[FUSION])
    before = [by_pixels(one.parts, settings.calibration) for one in seen]
    after = [
        by_pixels(_with_logit(one.parts, signal, logit), taught) for one, logit in zip(seen, own_logits, strict=True)
    ]
    accused = np.array([[record.verdict == "likely_generated" for record in some] for some in (before, after)])
    scores = np.array([[record.score or 0 for record in some] for some in (before, after)])
    return Taught(
        model,
        detections=_change(accused[:, fake]),
        false_alarms=_change(accused[:, ~fake]),
        auroc_before=metrics.auroc(scores[0, ~fake], scores[0, fake]),
        auroc_after=metrics.auroc(scores[1, ~fake], scores[1, fake]),
        simulated=kind == SIMULATED,
    )


def _change(accused: np.ndarray) -> Change:
    before, after = accused
    return Change(int(before.sum()), int(after.sum()), len(before))


def _design_of(settings: Settings) -> BackboneDesign:
    if lacking := settings.missing_for("backbone"):
        raise Problem(DOWNLOADS[lacking[0]].advice)
    card = settings.by_kind["backbone"].card
    if "first" not in card.preprocessing:
        raise Problem(
            f"The texture model {card.name} is of an older kind. Use the shipped one: `ganscope models restore`."
        )
    return msgspec.convert(card.preprocessing, BackboneDesign)


def _require_enough(examples: int, reals: int) -> None:
    if examples < LEAST_EXAMPLES or reals < LEAST_REALS:
        raise Problem(
            f"Teaching needs {LEAST_EXAMPLES} usable examples and {LEAST_REALS} real photos, and has {examples} and {reals}."
        )


def _first(samples: list[Sample], most: int) -> list[Sample]:
    return sorted(samples, key=lambda sample: sample.key)[:most]


def _look(settings: Settings, design: BackboneDesign, sample: Sample) -> _Seen | None:
    try:
        picture = load_picture(sample.path)
    except Problem:
        return None
    if unfit_for_textures(picture.standard()):
        return None
    inputs = []
    for _, changed in variants(sample, picture.image, LEAST_VARIANTS):
        views = list(views_of(Picture(changed).standard(), design.framing).values())[: design.first.most_views]
        inputs.append(taught_input(_network(design).features(np.stack(views)), design.first))
    return _Seen(sample, np.stack(inputs), worker_analyser(settings).parts_of(picture))


@cache
def _network(design: BackboneDesign) -> Backbone:
    return Backbone(design.first, torch.device("cpu"))


def _fit(seen: list[_Seen]) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
    """The head, and logits from heads fitted without them: for each picture as it is, and for the reference's.

    A few real photos would teach it that whatever is unlike them is generated, so it also learns from the reference.
    """
    reference = read_reference()
    own = (np.concatenate([one.inputs for one in seen]) - reference["mean"]) / reference["deviation"]
    rows, others = np.vstack([own, reference["rows"]]), len(reference["rows"])
    fake = np.append(np.repeat([one.sample.fake for one in seen], LEAST_VARIANTS), np.zeros(others, bool))
    folds = np.append(np.repeat([one.sample.key for one in seen], LEAST_VARIANTS), reference["source"]) % _FOLDS
    is_own = np.arange(len(rows)) < len(own)
    shares = ((fake, 1), (is_own & ~fake, _OWN_REALS_SHARE), (~is_own, 1 - _OWN_REALS_SHARE))
    weights = fake.sum() * sum(members * share / members.sum() for members, share in shares)

    def fitted(among: np.ndarray) -> LogisticRegression:
        return LogisticRegression(C=_STRENGTH, max_iter=200).fit(rows[among], fake[among], weights[among])

    logits = np.zeros(len(rows))
    for fold in range(_FOLDS):
        logits[folds == fold] = fitted(folds != fold).decision_function(rows[folds == fold])
    final = fitted(np.ones(len(rows), bool))
    slopes = final.coef_[0] / reference["deviation"]
    head = {"weights": slopes.astype(np.float32), "bias": np.array(final.intercept_[0] - slopes @ reference["mean"])}
    return head, logits[: len(own) : LEAST_VARIANTS], logits[len(own) :]


def _rules(signal: str, kind: str, examples: np.ndarray, own_reals: np.ndarray, reference: np.ndarray) -> list[Rule]:
    reals = np.append(own_reals, reference)
    fake = np.repeat([True, False], [len(examples), len(reals)])
    slopes, bias = logistic(
        np.append(examples, reals)[:, None], fake, np.where(fake, 0.5 / len(examples), 0.5 / len(reals))
    )
    term = Term({signal: float(slopes[0])}, bias)
    examples, own_reals, reals = (term.log_ratio({signal: logits}) for logits in (examples, own_reals, reals))
    limits = (
        np.quantile(reals, 1 - _FALSE_ALARMS, method="higher"),
        np.quantile(own_reals, 1 - _FALSE_ALARMS_OF_OWN_REALS),
    )
    threshold, bounds = float(max(np.log(_LEAST_ODDS), *limits)) + 1e-3, supported_bounds(reals, examples)
    return [
        Rule(
            regime=regime,
            terms={kind: term},
            accuse_from=threshold,
            clear_below=0,
            may_clear=False,
            bounds=bounds,
            beside=True,
        )
        for regime in REGIMES
    ]


def _with_logit(parts: list[Part], signal: str, logit: float) -> list[Part]:
    """The head's logit on the whole picture stands for its logit on the first part."""
    examination = parts[0].examination
    if not (finding := examination.findings.get("backbone")) or not finding.logits:
        return parts
    findings = examination.findings | {"backbone": replace(finding, logits=finding.logits | {signal: float(logit)})}
    return [replace(parts[0], examination=replace(examination, findings=findings)), *parts[1:]]
