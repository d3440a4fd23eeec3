"""Which files a document pictures, and how large."""

from dataclasses import dataclass
from functools import cached_property

from ganscope.app.casework.groups.find import Group
from ganscope.app.casework.rows import Row
from ganscope.app.file_facts import history
from ganscope.app.reports.scope import Scope

_SHORT_EXHIBITS_A_PAGE = 12
GROUP_WIDTH = 8
_EXHIBIT_PAGES = 18
# So many marked files get a page each, however many other exhibits there are.
_MARKED_AT_LENGTH = 6
_ALL_DETAILED_UP_TO, _DETAILED_AMONG_MANY = 10, 3
# Maps need a network that takes seconds to load, so a larger report has them only if asked for a page a file.
_MAPPED_UP_TO = 20
_AGAINST_THE_FILE = ("generated", "confirmed")


@dataclass(frozen=True)
class Limits:
    """The most that a document shows of each thing. It says where it stops short."""

    exhibits: int = 500
    long_exhibits: int = 500
    thumbnails: int = 1000
    pictured_groups: int = 100
    log_entries: int = 60
    maps: bool = True
    lines: int | None = None


@dataclass(frozen=True)
class Choice:
    """`deserving` counts the files that would have had an exhibit but for the limit."""

    long_exhibits: list[Row]
    short_exhibits: list[Row]
    deserving: int
    detailed: list[Row]
    mapped: bool
    sheet: list[Row]
    groups: list[Group]
    limits: Limits

    @classmethod
    def of(cls, scope: Scope, groups: list[Group], limits: Limits) -> "Choice":
        sections = scope.options.sections
        marked, unmarked = _deserving(scope) if "exhibits" in sections else ([], [])
        shown = [*marked, *unmarked][: limits.exhibits]
        long, deserving = len(shown), len(marked) + len(unmarked)
        if scope.options.exhibits == "marked":
            fitting = (_EXHIBIT_PAGES * _SHORT_EXHIBITS_A_PAGE - len(shown)) // (_SHORT_EXHIBITS_A_PAGE - 1)
            long = max(fitting, min(len(marked), _MARKED_AT_LENGTH), 1)
        else:
            shown = shown[: limits.long_exhibits]
        long = min(long, limits.long_exhibits)
        sheet = pictured(scope) if "sheet" in sections else []
        detailed = _detailed(scope, shown[:long], deserving) if "details" in sections else []
        mapped = limits.maps and (scope.options.exhibits != "marked" or len(scope.rows) <= _MAPPED_UP_TO)
        return cls(shown[:long], shown[long:], deserving, detailed, mapped, sheet[: limits.thumbnails], groups, limits)

    @cached_property
    def exhibit_numbers(self) -> dict[int, int]:
        return {row.id: number for number, row in enumerate([*self.long_exhibits, *self.short_exhibits], 1)}

    @cached_property
    def group_numbers(self) -> dict[int, int]:
        return {id: number for number, group in enumerate(self.groups, 1) for id in group.ids}

    @property
    def thumbnail_ids(self) -> set[int]:
        grouped = (id for group in self.groups[: self.limits.pictured_groups] for id in group.ids[:GROUP_WIDTH])
        return {*grouped, *(row.id for row in self.sheet)}


def pictured(scope: Scope) -> list[Row]:
    """The files whose verdict is that of their own picture."""
    holders = holders_of_accused(scope.rows)
    return [row for row in scope.ranked if row.judged and row.width and row.id not in holders]


def holders_of_accused(rows: list[Row]) -> set[int | None]:
    """Such a file is accused for an item in it. Its own first page may be real, and must not stand for that verdict."""
    return {row.parent for row in rows if row.outcome == "likely_generated"}


def _detailed(scope: Scope, long_exhibits: list[Row], exhibits: int) -> list[Row]:
    """Among many exhibits, only a few that are marked or show signs of editing."""
    if scope.options.exhibits != "marked" or exhibits <= _ALL_DETAILED_UP_TO:
        return long_exhibits
    return [row for row in long_exhibits if row.finding or history(scope.record(row))][:_DETAILED_AMONG_MANY]


def _deserving(scope: Scope) -> tuple[list[Row], list[Row]]:
    """The marked files, those found to be generated first, and then the others that get an exhibit."""
    marked = [row for row in scope.ranked if row.judged and (row.finding or scope.kept_regions(row))]
    taken, everything = {row.id for row in marked}, scope.options.exhibits == "all"
    unmarked = [
        row for row in pictured(scope) if row.id not in taken and (everything or row.outcome == "likely_generated")
    ]
    # Whoever asks for a report on one file wants to see it.
    if not marked and not unmarked and len(scope.rows) == 1:
        unmarked = [row for row in scope.rows if row.judged]
    unmarked.sort(key=lambda row: (row.outcome != "likely_generated", -(row.score or 0)))
    return sorted(marked, key=lambda row: row.finding not in _AGAINST_THE_FILE), unmarked
