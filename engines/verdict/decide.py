"""The only code that makes a verdict. It is pure, so calibration and evaluation call it too."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from msgspec import structs

from ganscope.engines.examination import Examination, Part
from ganscope.engines.media.claims import Provenance
from ganscope.engines.record import Reason, Record, Region, Verdict
from ganscope.engines.verdict import reasons
from ganscope.engines.verdict.calibration import Calibration, Weighed, log_odds, probability
from ganscope.engines.verdict.details import with_details
from ganscope.engines.verdict.reasons import Ground

_VERDICTS: dict[Ground, Verdict] = {"strong": "likely_generated", "absent": "no_artifacts_found"}


@dataclass(frozen=True)
class Ruling:
    """On one part of a file. `weighed` is None where no engine judged it."""

    ground: Ground
    weighed: Weighed | None

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS.get(self.ground, "inconclusive")

    @property
    def score(self) -> float | None:
        return probability(self.weighed.log_ratio) if self.weighed else None

    @property
    def excess(self) -> float:
        """How far past the threshold for accusing its evidence lies, as the log of how much rarer that makes it."""
        if self.weighed is None or self.ground == "unfit":
            return -math.inf
        return (self.weighed.log_ratio - self.weighed.accuse_from) / self.weighed.tail


def rule_on(examination: Examination, calibration: Calibration, parts: float = 1) -> Ruling:
    """As one of a file's `parts`. Each needs evidence that many times rarer in real pictures, so false alarms stay level."""
    if not (logits := examination.logits):
        return Ruling("unfit" if examination.unfit else "unjudged", None)
    weighed = calibration.weigh(logits, examination.regimes)
    weighed = replace(weighed, accuse_from=weighed.accuse_from + weighed.tail * math.log(parts))
    return Ruling(_ground(examination, weighed), weighed)


def tries_among(excesses: Sequence[float], shares: Sequence[float]) -> float:
    """How many times rarer a part's evidence must be, by Simes's rule: parts that pass together pool their `shares`.

    The shares add up to 1. A fifth of a video needs five times the odds, on however many frames it was judged.
    """
    ranked = sorted(zip(excesses, shares, strict=True), reverse=True)
    needs = [max(1 / pooled, 1) for pooled in accumulate(share for _, share in ranked)]
    passing = (need for (excess, _), need in zip(ranked, needs, strict=True) if excess >= math.log(need))
    return min(passing, default=needs[0])


def worst_of(rulings: Sequence[Ruling]) -> int:
    return max(range(len(rulings)), key=lambda index: rulings[index].excess)


def decide(
    parts: Sequence[Part],
    provenance: Provenance,
    calibration: Calibration,
    not_examined: Sequence[Reason] = (),
    tries: float | None = None,
) -> Record:
    """A record without its path, size and models. It follows the worst part, whose details it holds."""
    tries = tries or len(parts)
    rulings = [rule_on(part.examination, calibration, tries) for part in parts]
    worst = worst_of(rulings)
    part, ruling = parts[worst], rulings[worst]
    record = with_details(Record(path="", provenance=provenance), part, parts, calibration)
    regions = [
        structs.replace(one.region, score=its.score, verdict=its.verdict)
        for one, its in zip(parts, rulings, strict=True)
        if one.region
    ]
    record = structs.replace(_with_weight(record, ruling, calibration), regions=[*regions, *_foreign_areas(parts)])
    ground = ruling.ground
    if ground == "absent" and (not_examined or any(other.ground != "absent" for other in rulings)):
        ground = "foreign_area" if any(other.ground == "foreign_area" for other in rulings) else "partly_examined"
    elif ground != "strong" and rule_on(part.examination, calibration).ground == "strong":
        ground = "one_of_many"
    evidence = [
        *reasons.from_findings(part.examination, calibration),
        *reasons.from_parts(parts, tries, ruling.verdict),
    ]
    headline = reasons.headline(ground, part.name, record.likely_kind, part.examination.unfit)
    return _concluded(record, ground, headline, [*evidence, *not_examined])


def decide_items(own: Record, items: Sequence[Record], not_examined: Sequence[Reason] = ()) -> Record:
    """A file follows the worst of the items in it, which needs more odds the more items do not share its evidence."""
    judged = [item for item in items if item.verdict]
    scored = [item for item in judged if item.score is not None and item.threshold is not None]
    excesses = [log_odds(item.score or 0) - log_odds(item.threshold or 1) for item in scored]
    tries = tries_among(excesses, [1 / len(scored)] * len(scored)) if scored else 1
    raised = {item.path: log_odds(item.threshold or 1) + math.log(tries) for item in scored}

    def suspicion(item: Record) -> tuple[bool, float]:
        excess = log_odds(item.score or 0) - raised[item.path] if item.path in raised else -math.inf
        return item.verdict == "likely_generated", excess

    if not judged:
        return _concluded(own, "unjudged", reasons.headline("unjudged"), [*not_examined])
    worst = max(judged, key=suspicion)
    accused, excess = suspicion(worst)
    ground: Ground = "weak"
    if accused:
        ground = "strong" if excess >= 0 else "one_of_many"
    elif all(item.verdict == "no_artifacts_found" for item in judged):
        unread = any(item.status == "error" and not item.skipped for item in items)
        ground = "partly_examined" if unread or not_examined else "absent"

    def name(item: Record) -> str:
        return item.path.removeprefix(f"{own.path}!/")

    record = structs.replace(
        own,
        score=worst.score,
        threshold=probability(raised[worst.path]) if worst.path in raised else None,
        clear_below=worst.clear_below,
        likely_kind=worst.likely_kind if ground == "strong" else None,
        provenance=_with_declarations_of(own.provenance, {name(item): item.provenance for item in judged}),
    )
    headline = reasons.headline(ground, name(worst), record.likely_kind)
    return _concluded(record, ground, headline, [*reasons.from_items(judged), *not_examined])


def _ground(examination: Examination, weighed: Weighed) -> Ground:
    if examination.unfit:
        return "unfit"
    if weighed.log_ratio >= weighed.accuse_from:
        return "strong"
    if weighed.clear_below is None:
        return "cannot_clear"
    if weighed.log_ratio >= weighed.clear_below:
        return "weak"
    if examination.quality.compression == "heavy":
        return "too_compressed"
    if examination.search.foreign_area:
        return "foreign_area"
    return "uneven" if examination.search.uneven else "absent"


def _foreign_areas(parts: Sequence[Part]) -> Iterator[Region]:
    for part in parts:
        if box := part.examination.search.foreign_area:
            x, y = part.corner
            yield Region("area", (box[0] + x, box[1] + y, box[2] + x, box[3] + y), verdict="inconclusive")


def _with_weight(record: Record, ruling: Ruling, calibration: Calibration) -> Record:
    if not (weighed := ruling.weighed):
        return record
    bounded = min(max(weighed.log_ratio, weighed.bounds[0]), weighed.bounds[1]) if weighed.bounds else None
    return structs.replace(
        record,
        score=ruling.score,
        threshold=probability(weighed.accuse_from),
        clear_below=0.0 if weighed.clear_below is None else probability(weighed.clear_below),
        likelihood_ratio=None if bounded is None else float(f"{math.exp(bounded):.3g}"),
        likelihood_bounded=bounded not in (None, weighed.log_ratio),
        likely_kind=weighed.likeliest_kind if ruling.ground == "strong" else None,
        error_rates=calibration.rates(record.quality.regime) if record.quality else None,
    )


def _with_declarations_of(own: Provenance, items: dict[str, Provenance]) -> Provenance:
    declaring = [name for name, provenance in items.items() if provenance.declares_ai]
    if not declaring:
        return own
    return structs.replace(own, declares_ai=True, declarations=[*own.declarations, reasons.items_declare(declaring)])


def _concluded(record: Record, ground: Ground, headline: str, evidence: list[Reason]) -> Record:
    """What the file says of itself can accuse it or keep it from being cleared, and never moves its score."""
    provenance, verdict = record.provenance, _VERDICTS.get(ground, "inconclusive")
    if provenance.declares_ai:
        verdict, headline = "likely_generated", reasons.declared_headline(provenance, ground)
    elif ground == "absent" and reasons.casts_doubt(provenance):
        verdict, headline = "inconclusive", reasons.headline("doubted")
    evidence = [*reasons.from_provenance(provenance), *evidence]
    sentences = [headline, *(reason.text for reason in evidence)]
    return structs.replace(record, verdict=verdict, headline=headline, evidence=evidence, reasons=sentences)
