"""The end of a document: the list of files, the log and the signature block."""

import os
from collections.abc import Iterator

from ganscope.app import wording
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.app.reports.blocks import Blanks, Block, Section, Table, Text
from ganscope.app.reports.choice import Choice
from ganscope.app.reports.naming import joined, readable_time
from ganscope.app.reports.options import SECTIONS
from ganscope.app.reports.scope import Scope
from ganscope.engines.files import displayable

_MOST_DETAIL_LINES = 4


def file_list(scope: Scope, choice: Choice) -> Iterator[Block]:
    yield Section(SECTIONS["files"])
    folder = _common_folder(scope.rows)
    key = (
        "A SHA-256 identifies the exact bytes that were analysed.",
        any(row.member for row in scope.rows) and "In a path, “!/” leads into a file.",
        folder and f"Paths start from {displayable(folder)}",
    )
    yield Text("caption", joined(key, " "))
    listing = [_listed(scope, choice, row, folder) for row in scope.ranked[: choice.limits.lines]]
    # The second column fits the widest hash, since a search of the PDF misses one that is wrapped.
    yield Table(listing, (0.065, 0.635, 0.19, 0.11), ("File", "Path and SHA-256", "Verdict", "See"))


def log(scope: Scope, choice: Choice) -> Iterator[Block]:
    yield Section(SECTIONS["log"], room=0.2)
    if not scope.whole_case:
        yield Text("body", "The case's log is left out, since it names files outside this selection.")
        return
    yield Text("caption", f"Each entry's hash covers the entries before it. The last one is {scope.case.log_head()}.")
    most = choice.limits.log_entries
    entries = [
        (readable_time(entry.time), entry.examiner or entry.account, _action(entry.action, entry.detail))
        for entry in scope.case.log_entries()
    ]
    if len(entries) > most:
        left_out = f"… {len(entries) - most:,} more, which the JSON report gives"
        entries[most // 2 : -most // 2] = [("", "", left_out)]
    yield Table(entries, (0.23, 0.14, 0.63), ("Time", "Examiner", "Action"))


def signature(scope: Scope) -> Iterator[Block]:
    yield Section("Signature", room=0.32)
    yield Text(
        "body",
        f"The verdicts and scores in this report were computed by {scope.software}. Findings, notes and the conclusion "
        "are an examiner's own. I have read this report, with its limits, and sign it as my account of the examination.",
    )
    examiner, lab = scope.case.detail("examiner"), scope.texts["lab"]
    yield Blanks([("Examiner", examiner), ("Laboratory", lab), ("Place and date", ""), ("Signature", "")])


def _common_folder(rows: list[Row]) -> str:
    """With its closing separator. Unlike `commonpath`, this takes files on several drives."""
    start = os.path.commonprefix([row.file_path for row in rows])  # noqa: RUF071 - cut back to a separator below
    return start[: start.rfind(os.sep) + 1]


def _listed(scope: Scope, choice: Choice, row: Row, folder: str) -> tuple[str, str, str, str]:
    marks = (
        row.finding and f"Examiner's finding: {row.finding_text}",
        row.source and f"Source: {row.source}",
        row.tags and f"Tags: {', '.join(row.tags)}",
        row.note and f"Note: {row.note}",
    )
    about = (
        displayable(row.path.removeprefix(folder)),
        row.sha256,
        row.error,
        INTEGRITY.get(row.integrity),
        joined(marks, " · "),
    )
    score = row.score is not None and f"Score {wording.score_text(row.score)}"
    verdict = (
        wording.outcome_label(row.outcome),
        row.rests_on_declaration and "Declared in its metadata",
        score,
    )
    exhibit, group = choice.exhibit_numbers.get(row.id), choice.group_numbers.get(row.id)
    see = (exhibit and f"Exhibit {exhibit}", group and f"Group {group}")
    return str(scope.numbers[row.id]), joined(about, "\n"), joined(verdict, "\n"), joined(see, "\n")


def _action(action: str, detail: str) -> str:
    lines = detail.splitlines()
    if len(lines) > _MOST_DETAIL_LINES:
        shown = _MOST_DETAIL_LINES - 1
        lines[shown:] = [f"… and {wording.counted(len(lines) - shown, 'more line')}, which the JSON report gives"]
    return joined((action, "\n".join(lines)), ": ")
