"""Which rows are shown, in which order, and under which headings."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ganscope.app import wording
from ganscope.app.casework.groups.find import Group
from ganscope.app.casework.rows import Filter, Row, nested, sorted_rows
from ganscope.app.gui.triage.grid import Band
from ganscope.engines.files import displayable

GROUPINGS = {
    "Verdict": "verdict",
    "Similar": "similar",
    "Folder": "folder",
    "Tag": "tag",
    "Source": "source",
    "Finding": "finding",
    "Nothing": "",
}


class Copies:
    """The groups of copies and near-copies, by row."""

    def __init__(self, groups: Iterable[Group] = ()) -> None:
        self.groups = list(groups)
        self._group_of = {id: group for group in self.groups for id in group.ids}

    def count(self, row: Row) -> int:
        """How many other rows show the same picture. Identical bytes are known before any groups are."""
        return len(self._group_of[row.id].ids) - 1 if row.id in self._group_of else row.copies

    def is_best(self, row: Row) -> bool:
        group = self._group_of.get(row.id)
        return bool(group and not group.identical and group.best == row.id)

    def better_than(self, row: Row) -> int | None:
        group = self._group_of.get(row.id)
        return group.best if group and not group.identical and group.best != row.id else None


TRAITS: dict[str, Callable[[Row, Copies], object]] = {
    "Declares AI": lambda row, _: row.declared,
    "Tampered credentials": lambda row, _: row.tampered,
    "Has copies": lambda row, copies: copies.count(row),
    "Has a note": lambda row, _: row.note,
    "Video": lambda row, _: row.video,
}
# Each grouping's key for a row, and the heading of the rows that have none.
_KEYS: dict[str, tuple[Callable[[Row], str], str]] = {
    "folder": (lambda row: row.file_path.rpartition(os.sep)[0], os.sep),
    "tag": (lambda row: ", ".join(row.tags), "No tag"),
    "source": (lambda row: row.source, "No source"),
    "finding": (lambda row: row.finding and row.finding_text, "No finding"),
}


@dataclass(frozen=True)
class Lookalikes:
    """One row, followed by those most like it."""

    name: str
    ids: list[int]


@dataclass(frozen=True)
class Arrangement:
    filter: Filter = field(default_factory=Filter)
    not_intact: bool = False
    trait: str = ""
    like: Lookalikes | None = None
    grouping: str = ""
    order: tuple[str, bool] | None = None

    @property
    def hides_rows(self) -> bool:
        return bool(self.filter != Filter() or self.not_intact or self.trait or self.like)

    def admitted(self, rows: list[Row], copies: Copies) -> list[Row]:
        rows = self.filter.apply(rows)
        if self.not_intact:
            rows = [row for row in rows if row.integrity != "ok"]
        if self.trait:
            rows = [row for row in rows if TRAITS[self.trait](row, copies)]
        return rows

    def arrange(self, rows: dict[int, Row], copies: Copies) -> tuple[list[int], list[Band]]:
        if self.like:
            alike = self.admitted([rows[id] for id in self.like.ids if id in rows], copies)
            return [row.id for row in alike], [Band(f"{self.like.name}, and the most like it", len(alike))]
        admitted = self.admitted(list(rows.values()), copies)
        ordered = sorted_rows(admitted, *self.order) if self.order else admitted
        runs = self._grouped(ordered, copies)
        if self.grouping != "similar" and any(row.parent for row in admitted):
            runs = [(title, nested(run)) for title, run in runs]
        return [row.id for _, run in runs for row in run], [Band(title, len(run)) for title, run in runs if run]

    def _grouped(self, rows: list[Row], copies: Copies) -> list[tuple[str, list[Row]]]:
        if not self.grouping:
            return [("", rows)]
        if self.grouping == "similar":
            return _by_likeness(rows, copies)
        if self.grouping == "verdict":
            runs = _runs(rows, lambda row: row.outcome)
            return [(wording.outcome_label(outcome), runs[outcome]) for outcome in wording.OUTCOMES]
        key, otherwise = _KEYS[self.grouping]
        runs = _runs(rows, key)
        titled = [(displayable(title), runs[title]) for title in sorted(runs, key=str.casefold) if title]
        return [*titled, (otherwise, runs[""])]


def _runs(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    runs = defaultdict(list)
    for row in rows:
        runs[key(row)].append(row)
    return runs


def _by_likeness(rows: list[Row], copies: Copies) -> list[tuple[str, list[Row]]]:
    left, runs = {row.id: row for row in rows}, []
    for number, group in enumerate(copies.groups, 1):
        kind = "identical files" if group.identical else "copies of one picture, the best first"
        runs.append((f"Group {number}: {kind}", [left.pop(id) for id in group.ids if id in left]))
    return [*runs, ("In no group", list(left.values()))]
