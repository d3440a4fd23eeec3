"""Which rows are shown, in which order, and under which headings."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter

import numpy as np

from ganscope.app import wording
from ganscope.app.casework.groups.find import Group
from ganscope.app.casework.rows import Filter, Row, nested, sorted_rows
from ganscope.app.gui.triage.grid import Band
from ganscope.engines.files import displayable

# A heading, and the ids under it.
_Run = tuple[str, list[int]]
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
    "source": (attrgetter("source"), "No source"),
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

    def ranks(self, rows: dict[int, Row]) -> np.ndarray:
        """Each id's place in the order. Rows are slow to visit out of turn, so they are sorted once, and their ids after."""
        ids = [row.id for row in sorted_rows(list(rows.values()), *self.order)] if self.order else sorted(rows)
        ranks = np.zeros(max(rows, default=0) + 1, int)
        ranks[ids] = np.arange(len(ids))
        return ranks

    def arrange(self, rows: dict[int, Row], ranks: np.ndarray, copies: Copies) -> tuple[list[int], list[Band]]:
        if self.like:
            alike = self.admitted([rows[id] for id in self.like.ids if id in rows], copies)
            return [row.id for row in alike], [Band(f"{self.like.name}, and the most like it", len(alike))]
        admitted = self.admitted(list(rows.values()), copies)
        has_items = any(map(attrgetter("parent"), admitted))

        def in_order(ids: list[int]) -> list[int]:
            array = np.array(ids, int)
            ordered = array[ranks[array].argsort()].tolist()
            return [row.id for row in nested([rows[id] for id in ordered])] if has_items else ordered

        if self.grouping == "similar":
            groups, alone = _by_likeness(admitted, copies)
            runs = [*groups, ("In no group", in_order(alone))]
        else:
            runs = [(title, in_order(ids)) for title, ids in self._grouped(admitted)]
        return list(chain.from_iterable(ids for _, ids in runs)), [Band(title, len(ids)) for title, ids in runs if ids]

    def _grouped(self, rows: list[Row]) -> list[_Run]:
        if not self.grouping:
            return [("", [row.id for row in rows])]
        if self.grouping == "verdict":
            runs = _runs(rows, attrgetter("outcome"))
            return [(wording.outcome_label(outcome), runs[outcome]) for outcome in wording.OUTCOMES]
        key, otherwise = _KEYS[self.grouping]
        runs = _runs(rows, key)
        titled = [(displayable(title), runs[title]) for title in sorted(runs, key=str.casefold) if title]
        return [*titled, (otherwise, runs[""])]


def _runs(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[int]]:
    runs = defaultdict(list)
    for row in rows:
        runs[key(row)].append(row.id)
    return runs


def _by_likeness(rows: list[Row], copies: Copies) -> tuple[list[_Run], list[int]]:
    """The groups, each in its own order, and the rows that are in none."""
    admitted, runs = {row.id for row in rows}, []
    for number, group in enumerate(copies.groups, 1):
        kind = "identical files" if group.identical else "copies of one picture, the best first"
        runs.append((f"Group {number}: {kind}", [id for id in group.ids if id in admitted]))
    return runs, list(admitted.difference(*(ids for _, ids in runs)))
