"""Which rows are shown, in which order, and under which headings."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ganscope.app import wording
from ganscope.app.casework.groups.find import Group
from ganscope.app.casework.rows import Filter, Row, nested, sorted_rows
from ganscope.app.gui.triage.grid import Band
from ganscope.engines.files import displayable

# A field, and whether it descends.
Order = tuple[str, bool] | None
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
    ids: tuple[int, ...]


class Run(NamedTuple):
    """The ids under one heading. A `fixed` run has an order of its own."""

    title: str
    ids: np.ndarray
    fixed: bool

    @classmethod
    def of(cls, title: str, ids: list[int], fixed: bool = False) -> "Run":
        return cls(title, np.array(ids, int), fixed)


@dataclass(frozen=True)
class Arrangement:
    filter: Filter = field(default_factory=Filter)
    not_intact: bool = False
    trait: str = ""
    like: Lookalikes | None = None
    grouping: str = ""
    order: Order = None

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

    def runs(self, rows: dict[int, Row], copies: Copies) -> list[Run]:
        """The admitted rows under their headings, not yet in order."""
        if self.like:
            alike = self.admitted([rows[id] for id in self.like.ids if id in rows], copies)
            return [Run.of(f"{self.like.name}, and the most like it", [row.id for row in alike], fixed=True)]
        admitted = self.admitted(list(rows.values()), copies)
        if self.grouping == "similar":
            return _by_likeness(admitted, copies)
        return [Run.of(title, ids) for title, ids in self._grouped(admitted)]

    def _grouped(self, rows: list[Row]) -> list[tuple[str, list[int]]]:
        if not self.grouping:
            return [("", [row.id for row in rows])]
        if self.grouping == "verdict":
            runs = _ids_by(rows, attrgetter("outcome"))
            return [(wording.outcome_label(outcome), runs[outcome]) for outcome in wording.OUTCOMES]
        key, otherwise = _KEYS[self.grouping]
        runs = _ids_by(rows, key)
        titled = [(displayable(title), runs[title]) for title in sorted(runs, key=str.casefold) if title]
        return [*titled, (otherwise, runs[""])]


def _ids_by(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[int]]:
    runs = defaultdict(list)
    for row in rows:
        runs[key(row)].append(row.id)
    return runs


def _by_likeness(rows: list[Row], copies: Copies) -> list[Run]:
    admitted, runs = {row.id for row in rows}, []
    for number, group in enumerate(copies.groups, 1):
        kind = "identical files" if group.identical else "copies of one picture, the best first"
        runs.append(Run.of(f"Group {number}: {kind}", [id for id in group.ids if id in admitted], fixed=True))
    return [*runs, Run.of("In no group", list(admitted.difference(*(group.ids for group in copies.groups))))]


class Arranger:
    """Arranges one state of the rows. It keeps the last order and the last runs, since a click changes only one."""

    def __init__(self, rows: dict[int, Row], copies: Copies) -> None:
        self._rows = rows
        self._ranks = lru_cache(1)(partial(_ranks, rows))
        self._runs = lru_cache(1)(partial(Arrangement.runs, rows=rows, copies=copies))

    def arrange(self, arrangement: Arrangement) -> tuple[list[int], list[Band]]:
        ranks = self._ranks(arrangement.order)
        shown: list[int] = []
        runs = [run for run in self._runs(replace(arrangement, order=None)) if len(run.ids)]
        for run in runs:
            shown += run.ids.tolist() if run.fixed else self._nested(run.ids[ranks[run.ids].argsort()].tolist())
        return shown, [Band(run.title, len(run.ids)) for run in runs]

    @cached_property
    def _has_items(self) -> bool:
        return any(map(attrgetter("parent"), self._rows.values()))

    def _nested(self, ids: list[int]) -> list[int]:
        return [row.id for row in nested([self._rows[id] for id in ids])] if self._has_items else ids


def _ranks(rows: dict[int, Row], order: Order) -> np.ndarray:
    """Each id's place in the order. Rows are slow to visit out of turn, so they are sorted once, and their ids after."""
    ids = [row.id for row in sorted_rows(list(rows.values()), *order)] if order else sorted(rows)
    ranks = np.zeros(max(rows, default=0) + 1, int)
    ranks[ids] = np.arange(len(ids))
    return ranks
