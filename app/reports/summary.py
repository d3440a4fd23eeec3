"""A report's first page, which must make sense to someone who reads nothing else."""

from collections import Counter
from collections.abc import Iterator

from ganscope.app import wording
from ganscope.app.casework.rows import Row
from ganscope.app.reports.blocks import Block, Table, Text
from ganscope.app.reports.choice import Choice
from ganscope.app.reports.method import UNMEASURED, measured_fusion
from ganscope.app.reports.naming import joined, readable_time
from ganscope.app.reports.scope import Scope
from ganscope.engines.models.card import GAN, SIMULATED, TODAY
from ganscope.engines.record import ErrorRates, Outcomes, Regime

_UNJUDGED = {
    "error": "The file could not be read, so nothing is said about it.",
    "skipped": "The file is not a picture or a video, and holds none.",
    "waiting": "Nothing is said about the file.",
}
_MAKERS = {
    TODAY: "pictures from today's generators, such as diffusion models",
    GAN: "pictures from GANs, an older kind of generator",
    SIMULATED: "simulated fakes",
}


def summary(scope: Scope, choice: Choice) -> Iterator[Block]:
    case, texts = scope.case, scope.texts
    yield Text("title", "Examination for generated images")
    facts = {
        "Laboratory": texts["lab"],
        "Case": case.detail("case_id") or "Not given",
        "Examiner": case.detail("examiner") or "Not given",
        "Date": readable_time(scope.date),
        "Covers": scope.extent,
        "Software": scope.software,
    }
    yield Table([(name, value) for name, value in facts.items() if value], (0.16, 0.84), large=True)
    yield from (Text("caution", caution) for caution in _cautions(scope))
    if texts["request"]:
        yield Text("heading", "Request")
        yield Text("quotation", texts["request"])
    yield Text("heading", "Results")
    # An item whose file is not in the report counts as a file.
    files = [row for row in scope.rows if row.parent not in scope.numbers]
    items = [row for row in scope.rows if row.parent in scope.numbers]
    yield Text("body", _results(files, items, choice))
    yield _counts(files, items)
    yield Text("heading", "The examiner's conclusion")
    yield Text("quotation", texts["conclusion"] or "No conclusion was given.")
    if findings := Counter(row.finding_text for row in scope.rows if row.finding):
        tally = "; ".join(
            f"{finding[0].lower()}{finding[1:]}, {wording.counted(count, 'file')}"
            for finding, count in findings.most_common()
        )
        yield Text("body", f"The examiner's own findings, which are separate from the software's verdicts: {tally}.")
    yield Text("heading", "How far the results can be relied on")
    yield from (Text("bullet", sentence) for sentence in _reliability(scope))


def _cautions(scope: Scope) -> Iterator[str]:
    if not scope.whole_case:
        yield "This report is on a selection. Its counts say nothing about the case's other files."
    if lost := sum(row.integrity != "ok" for row in scope.rows):
        yield (
            f"Changed, missing or unreadable since the analysis: {wording.counted(lost, 'file')}. "
            "The results are those of the bytes that were analysed then."
        )
    if scope.other_models:
        yield "These results come from models other than the ones now in use on this machine."
    if loss := scope.case.detail("incomplete"):
        yield f"The case is incomplete. {loss}"
    if fault := scope.case.log_fault():
        yield fault


def _results(files: list[Row], items: list[Row], choice: Choice) -> str:
    if not files:
        return "The case holds no files."
    declared = sum(row.rests_on_declaration for row in files)
    pictures, copies = wording.counted(len(choice.groups), "picture"), len(choice.group_numbers)
    sentences = (
        "GANscope is software that looks in a picture for the traces that AI image generators leave.",
        f"It calls {_accused_among(files, 'file')} likely generated.",
        declared and f"For {declared:,} of those, the ground is the file's own metadata, which declares an AI origin.",
        items and f"Of the pictures and pages inside files, it says the same of {_accused_among(items, 'item')}.",
        copies and f"It found {pictures} more than once, in {copies:,} copies altogether.",
    )
    return joined(sentences, " ")


def _accused_among(rows: list[Row], noun: str) -> str:
    return f"{sum(row.outcome == 'likely_generated' for row in rows):,} of {wording.counted(len(rows), noun)}"


def _counts(files: list[Row], items: list[Row]) -> Table:
    tallies: dict[str, Counter[str]] = {
        "Files": Counter(row.outcome for row in files),
        "Items": Counter(row.outcome for row in items),
    }
    columns = {name: tally for name, tally in tallies.items() if tally}
    lines = [
        (wording.outcome_label(outcome), *(f"{tally[outcome]:,}" for tally in columns.values()), meaning)
        for outcome, meaning in (wording.MEANINGS | _UNJUDGED).items()
        if outcome in wording.MEANINGS or any(tally[outcome] for tally in columns.values())
    ]
    widths = (0.22, *[0.09] * len(columns), 0.78 - 0.09 * len(columns))
    return Table(lines, widths, ("Verdict", *columns, "What it means"), large=True)


def _reliability(scope: Scope) -> Iterator[str]:
    yield "A verdict is a statistical indication, not proof. The software never finds that a picture is genuine."
    if scope.error_rates:
        yield from _tested(*next(iter(scope.error_rates.items())))
    else:
        yield "Error rates have not been measured for these kinds of file with these models."
    if not measured_fusion(scope):
        yield UNMEASURED


def _tested(regime: Regime, rates: ErrorRates) -> Iterator[str]:
    yield (
        f"The software was tested on {wording.REGIMES[regime]}, the commonest kind here. Of {rates.real:,} real ones, "
        f"{rates.false_alarms:,} were wrongly called likely generated. That is a rate of "
        f"{wording.percent_text(rates.false_alarms, rates.real)}, at 95% confidence."
    )
    by_kind = rates.by_kind or {"": Outcomes(rates.generated, rates.detected, rates.cleared)}
    for kind, some in by_kind.items():
        yield (
            f"Of {some.generated:,} {_MAKERS.get(kind, 'generated pictures')}, {some.detected:,} were called likely "
            f"generated, {some.generated - some.detected - some.cleared:,} were inconclusive, and {some.cleared:,} "
            "wrongly got “no artifacts found”."
        )
