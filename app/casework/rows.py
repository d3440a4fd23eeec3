"""A case's files as a list that sorts and filters quickly."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct

from ganscope.engines.files import printable

Outcome = Literal["likely_generated", "inconclusive", "no_artifacts_found", "error", "skipped", "waiting"]
Review = Literal["", "confirmed", "dismissed", "to_check"]
Integrity = Literal["ok", "changed", "missing"]
REVIEWS = {"": "Unreviewed", "confirmed": "Confirmed", "dismissed": "Dismissed", "to_check": "To check"}
INTEGRITY = {"changed": "The file has changed since it was analysed.", "missing": "The file is no longer at this path."}
_OUTCOME_ORDER = ("likely_generated", "inconclusive", "no_artifacts_found", "error", "skipped", "waiting")


class Row(Struct, gc=False):
    """Untracked by the garbage collector, whose passes over 100,000 rows would stall the window."""

    id: int
    path: str
    sha256: str | None = None
    integrity: Integrity = "ok"
    review: Review = ""
    note: str = ""
    outcome: Outcome = "waiting"
    preliminary: bool = False
    score: float | None = None
    spectrum: float | None = None
    landmarks: float | None = None
    backbone: float | None = None
    error: str | None = None
    rests_on_declaration: bool = False
    signature: str | None = None

    @property
    def name(self) -> str:
        return printable(self.path.rpartition(os.sep)[2])

    @property
    def complete(self) -> bool:
        return self.outcome != "waiting" and not self.preliminary

    @property
    def judged(self) -> bool:
        return self.outcome in _OUTCOME_ORDER[:3]


@dataclass(frozen=True)
class Filter:
    """An empty field lets every row through. `engine` keeps the rows that it scored, and `least` applies to its score."""

    text: str = ""
    outcome: str = ""
    review: str | None = None
    engine: str = ""
    least: float = 0.0

    def apply(self, rows: list[Row]) -> list[Row]:
        if self.outcome:
            rows = [row for row in rows if row.outcome == self.outcome]
        if self.review is not None:
            rows = [row for row in rows if row.review == self.review]
        if self.engine or self.least:
            score = attrgetter(self.engine or "score")
            rows = [row for row in rows if score(row) is not None and score(row) >= self.least]
        if text := self.text.casefold():
            rows = [row for row in rows if text in row.path.casefold() or text in row.note.casefold()]
        return rows


def sorted_rows(rows: list[Row], field: str, descending: bool = False) -> list[Row]:
    rank = {outcome: position for position, outcome in enumerate(_OUTCOME_ORDER)}
    value = attrgetter(field)
    keys: dict[str, Callable[[Row], Any]] = {
        "name": lambda row: row.path.rpartition(os.sep)[2].casefold(),
        "outcome": lambda row: rank[row.outcome] - (row.score or 0) / 2,
    }
    if field in keys:
        return sorted(rows, key=keys[field], reverse=descending)
    # Rows without a value go last either way.
    valued = sorted((row for row in rows if value(row) not in (None, "")), key=value, reverse=descending)
    return valued + [row for row in rows if value(row) in (None, "")]
