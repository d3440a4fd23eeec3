"""Sorting likenesses into sets of copies."""

from collections.abc import Iterator

import numpy as np

from ganscope.app.casework.groups.candidates import CROPS, Pairs, has_shape, likely_pairs
from ganscope.app.casework.groups.compare import Comparison, compare
from ganscope.app.casework.groups.stack import Stack
from ganscope.engines.jobs.progress import Progress, Work

# Few enough for the comparison's arrays to stay in the processor's cache.
_PAIRS_AT_ONCE = 128
_WIDER_FROM = 1.02


def link_copies(stack: Stack) -> Work[np.ndarray]:
    """For each picture, the place of its set's leader: the copy that shows the most.

    A picture's nearest copies hide the others from its search. So in each round, only the leaders stay, and those
    that gained a copy search again.
    """
    sets = _Sets(stack.coloured)
    shaped = asking = has_shape(stack)
    while asking.any():
        before = sets.leaders()
        leading = np.flatnonzero(shaped & (before == np.arange(len(stack))))
        leaders = stack[leading]
        pairs = yield from likely_pairs(leaders, np.flatnonzero(asking[leading]))
        pairs = pairs._replace(whole=leading[pairs.whole], part=leading[pairs.part])
        yield from _join_copies(stack, pairs.only(np.argsort(-pairs.similarity, kind="stable")), sets)
        after = sets.leaders()
        asking = np.isin(np.arange(len(stack)), after[after != before])
    return sets.leaders()


def compare_pairs(stack: Stack, pairs: Pairs) -> Comparison:
    return compare(stack[pairs.whole], stack[pairs.part].mirrored(pairs.mirrored), CROPS[pairs.crop])


def _join_copies(stack: Stack, pairs: Pairs, sets: "_Sets") -> Iterator[Progress]:
    for start in range(0, len(pairs.whole), _PAIRS_AT_ONCE):
        some = pairs.only(slice(start, start + _PAIRS_AT_ONCE))
        some = some.only(sets.leaders(some.whole) != sets.leaders(some.part))
        if len(some.whole):
            same, area = compare_pairs(stack, some)
            for whole, part, shown in zip(some.whole[same], some.part[same], area[same], strict=True):
                sets.join(whole, part, shown)
        yield Progress("Comparing pictures", min(start + _PAIRS_AT_ONCE, len(pairs.whole)), len(pairs.whole))


class _Sets:
    """Disjoint sets that know how much each picture shows of what its parent does."""

    def __init__(self, coloured: np.ndarray) -> None:
        self._coloured = coloured
        self._parents = np.arange(len(coloured))
        self._areas = np.ones(len(coloured))

    def leaders(self, pictures: np.ndarray | slice = slice(None)) -> np.ndarray:
        while ((parents := self._parents[pictures]) != self._parents[parents]).any():
            self._areas[pictures] *= self._areas[parents]
            self._parents[pictures] = self._parents[parents]
        return parents.copy()

    def join(self, whole: int, part: int, area: float) -> None:
        first, second = self.leaders(np.array([whole, part]))
        if first == second:
            return
        ratio = area * self._areas[whole] / self._areas[part]
        second_is_as_wide_and_in_colour = ratio > 1 / _WIDER_FROM and self._coloured[second] > self._coloured[first]
        if ratio > _WIDER_FROM or second_is_as_wide_and_in_colour:
            first, second, ratio = second, first, 1 / ratio
        self._parents[second], self._areas[second] = first, ratio
