"""A case's files as a list that sorts and filters quickly."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct

from ganscope.app.wording import OUTCOMES
from ganscope.engines.files import displayable
from ganscope.engines.record import EngineName

Outcome = Literal["likely_generated", "inconclusive", "no_artifacts_found", "error", "skipped", "waiting"]
AnalystFinding = Literal["", "generated", "not_generated", "undecided"]
Review = Literal["", "confirmed", "dismissed", "to_check"]
Integrity = Literal["ok", "changed", "missing", "unreadable"]
FINDINGS = {"": "No finding", "generated": "Generated", "not_generated": "Not generated", "undecided": "Undecided"}
# Format 1's marks answered the verdict, and said nothing else of the picture.
EARLIER_MARKS = {
    "confirmed": "Agreed with the verdict",
    "dismissed": "Disagreed with the verdict",
    "to_check": "To check",
}
INTEGRITY = {
    "changed": "The file has changed since it was analysed.",
    "missing": "The file is no longer at this path.",
    "unreadable": "The file cannot be read at present, so it was not compared with its hash.",
}
_OUTCOME_ORDER = ("likely_generated", "inconclusive", "no_artifacts_found", "error", "skipped", "waiting")
_REVIEW_OF: dict[tuple[str, str], Review] = {
    ("generated", "likely_generated"): "confirmed",
    ("generated", "no_artifacts_found"): "dismissed",
    ("not_generated", "likely_generated"): "dismissed",
    ("not_generated", "no_artifacts_found"): "confirmed",
}


class Row(Struct, gc=False):
    """A file, or an item inside one, whose `file_sha256`, `signature` and `integrity` are the outermost file's.

    Untracked by the garbage collector, whose passes over 100,000 rows would stall the window.
    """

    id: int
    path: str
    sha256: str | None = None
    member: str = ""
    parent: int | None = None
    outer: int | None = None
    file_sha256: str | None = None
    signature: str | None = None
    integrity: Integrity = "ok"
    finding: AnalystFinding | Review = ""
    finding_by: str = ""
    verdict_seen: str = ""
    source: str = ""
    note: str = ""
    outcome: Outcome = "waiting"
    preliminary: bool = False
    score: float | None = None
    error: str | None = None
    width: int | None = None
    height: int | None = None
    video: bool = False
    declared: bool = False
    rests_on_declaration: bool = False
    tampered: bool = False
    copies: int = 0
    scores: dict[EngineName, float] = {}
    tags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return displayable(_last_part(self))

    @property
    def file_path(self) -> str:
        """The file on disk: for an item, the outermost one that holds it."""
        return self.path.removesuffix(self.member)

    @property
    def complete(self) -> bool:
        return self.outcome != "waiting" and not self.preliminary

    @property
    def judged(self) -> bool:
        return self.outcome in _OUTCOME_ORDER[:3]

    @property
    def finding_text(self) -> str:
        """Names the verdict that an earlier mark answered, since other models may give another."""
        seen = f"“{OUTCOMES[self.verdict_seen][1]}”" if self.verdict_seen else "an earlier verdict"
        return FINDINGS.get(self.finding) or EARLIER_MARKS[self.finding].replace("the verdict", seen)

    @property
    def review(self) -> Review:
        """The finding as an answer to the verdict then on show. An inconclusive one leaves nothing to answer."""
        if self.finding in ("confirmed", "dismissed", "to_check"):
            return self.finding
        return "to_check" if self.finding == "undecided" else _REVIEW_OF.get((self.finding, self.verdict_seen), "")


@dataclass(frozen=True)
class Filter:
    """An empty field lets every row through. `engine` keeps the rows that it scored, and `least` applies to its score."""

    text: str = ""
    outcome: str = ""
    engine: str = ""
    least: float = 0.0
    finding: str | None = None
    tag: str = ""
    integrity: str = ""

    def apply(self, rows: list[Row]) -> list[Row]:
        if self.outcome:
            rows = [row for row in rows if row.outcome == self.outcome]
        if self.finding is not None:
            rows = [row for row in rows if row.finding == self.finding]
        if self.integrity:
            rows = [row for row in rows if row.integrity == self.integrity]
        if self.tag:
            rows = [row for row in rows if self.tag in row.tags]
        if self.engine or self.least:
            value = _value_of(self.engine or "score")
            rows = [row for row in rows if (score := value(row)) is not None and score >= self.least]
        if text := self.text.casefold():
            rows = [row for row in rows if text in "\n".join((row.path, row.note, row.source, *row.tags)).casefold()]
        return rows


def sorted_rows(rows: list[Row], field: str, descending: bool = False) -> list[Row]:
    """By a field of `Row`, or by the score of the engine of that name."""
    rank = {outcome: position for position, outcome in enumerate(_OUTCOME_ORDER)}
    keys: dict[str, Callable[[Row], Any]] = {
        "name": lambda row: _last_part(row).casefold(),
        "outcome": lambda row: rank[row.outcome] - (row.score or 0) / 2,
    }
    if field in keys:
        return sorted(rows, key=keys[field], reverse=descending)
    # Rows without a value go last either way.
    value = _value_of(field)
    valued: list[Row] = []
    empty: list[Row] = []
    for row in rows:
        (valued if (held := value(row)) or held == 0 else empty).append(row)
    return sorted(valued, key=value, reverse=descending) + empty


def nested(rows: list[Row]) -> list[Row]:
    """In the same order, but with each item after its parent, if that is among them."""
    present = {row.id for row in rows}
    under = defaultdict(list)
    for row in reversed(rows):
        under[row.parent if row.parent in present else None].append(row)
    ordered, pending = [], under[None]
    while pending:
        ordered.append(pending.pop())
        pending += under.get(ordered[-1].id, ())
    return ordered


def _last_part(row: Row) -> str:
    return row.path.rpartition("/" if row.member else os.sep)[2]


def _value_of(field: str) -> Callable[[Row], Any]:
    return attrgetter(field) if hasattr(Row, field) else lambda row: row.scores.get(field)
