"""The error rates that a verdict quotes. Each comes from running `decide` on pictures that set none of its thresholds."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ganscope.engines.examination import Examination, Part
from ganscope.engines.finding import Finding, engine_of
from ganscope.engines.media.claims import Provenance
from ganscope.engines.models.card import Measured, Rule
from ganscope.engines.models.held_back import KINDS, HeldBack
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES, ErrorRates, Outcomes, Quality, Record
from ganscope.engines.verdict.calibration import Calibration
from ganscope.engines.verdict.decide import decide
from ganscope.trainers.calibration.bounds import cllr
from ganscope.trainers.calibration.rules import calibrate, one_row_a_picture

_FOLDS = 3
_MOST_DECIDED = 3000
_HELD_BACK = "held-back training images, each judged by thresholds that the others set"


class Decided(NamedTuple):
    """`kind` is one of `KINDS`."""

    key: int
    kind: str
    record: Record


def by_pixels(parts: list[Part], calibration: Calibration) -> Record:
    return decide(parts, Provenance(), calibration)


def count_rates(engines: Collection[str], decided: Iterable[Decided], measured_on: str) -> list[Measured]:
    """For each regime that has both classes. A picture counts once in it, however many of its variants fall there."""
    regimes: dict[str, dict[int, Decided]] = defaultdict(dict)
    every = list(decided)
    for index in np.random.default_rng(0).permutation(len(every)):
        if (one := every[index]).record.quality and one.record.score is not None:
            regimes[one.record.quality.regime][one.key] = one
    measured = []
    for regime in REGIMES:
        records = defaultdict(list)
        for one in regimes[regime].values():
            records[one.kind].append(one.record)
        reals = records.pop("real", [])
        if reals and records:
            measured.append(Measured(list(engines), regime, _rates(reals, dict(sorted(records.items())), measured_on)))
    return measured


def outcomes_of(records: Collection[Record]) -> Outcomes:
    verdicts = [record.verdict for record in records]
    return Outcomes(len(verdicts), verdicts.count("likely_generated"), verdicts.count("no_artifacts_found"))


def cross_validated(rows: HeldBack, signals: Collection[str] = (), own: Collection[Rule] = ()) -> list[Decided]:
    """Each picture's verdict by rules that were fitted without it. Several engines need their `own` rules too."""
    signals = sorted(signals or rows.logits)
    whole = rows.judged_by(signals) & (rows.regime != REGIMES.index("face"))
    counted = np.any(
        [one_row_a_picture(rows, whole & (rows.regime == regime)) for regime in range(len(REGIMES))], axis=0
    )
    decided = []
    for fold in range(_FOLDS):
        left_out = rows.key % _FOLDS == fold
        try:
            calibration = Calibration(calibrate(rows.rows(~left_out), signals), own)
        except Problem:  # The other folds lack a class, so these pictures cannot be judged fairly.
            continue
        some = rows.rows(np.random.default_rng(fold).permutation(np.flatnonzero(left_out & counted))[:_MOST_DECIDED])
        for key, kind, examination in zip(some.key.tolist(), some.kind, _examinations(some, signals), strict=True):
            decided.append(Decided(key, KINDS[kind], by_pixels([Part(examination)], calibration)))
    return decided


def held_back_rates(rows: HeldBack, signals: Collection[str] = (), own: Collection[Rule] = ()) -> list[Measured]:
    engines = dict.fromkeys(map(engine_of, signals or rows.logits))
    return count_rates(engines, cross_validated(rows, signals, own), _HELD_BACK)


def _examinations(rows: HeldBack, signals: list[str]) -> Iterator[Examination]:
    for row, (regime, heavy) in enumerate(zip(rows.regime, rows.heavily_compressed, strict=True)):
        logits: dict[str, dict[str, float]] = defaultdict(dict)
        for signal in signals:
            logits[engine_of(signal)][signal] = float(rows.logits[signal][row])
        findings = {engine: Finding("", some) for engine, some in logits.items()}
        yield Examination((0, 0), Quality("heavy" if heavy else "none", REGIMES[regime]), findings)


def _rates(reals: list[Record], fakes: dict[str, list[Record]], measured_on: str) -> ErrorRates:
    every_fake = [record for records in fakes.values() for record in records]
    together = outcomes_of(every_fake)
    real, fake = (
        [math.log(one.likelihood_ratio) for one in some if one.likelihood_ratio] for some in (reals, every_fake)
    )
    return ErrorRates(
        measured_on,
        real=len(reals),
        false_alarms=outcomes_of(reals).detected,
        generated=together.generated,
        detected=together.detected,
        cleared=together.cleared,
        by_kind={kind: outcomes_of(records) for kind, records in fakes.items()},
        cllr=round(cllr(np.array(real), np.array(fake)), 3) if real and fake else None,
    )
