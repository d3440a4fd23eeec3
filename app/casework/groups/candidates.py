"""Which pictures might be copies of each other, without comparing every pair."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ganscope.app.casework.groups.stack import WHOLE, Stack, centres, weights
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.likeness import SIDE

_FULL, _START, _END, _MIDDLE, _INNER = (0, 1), (0, 0.9), (0.1, 1), (0.05, 0.95), (0.1, 0.9)
# Any crop of up to a tenth from each side lies near one of these windows.
CROPS = np.array(
    [
        (_FULL, _FULL),
        (_MIDDLE, _MIDDLE),
        (_INNER, _INNER),
        *((down, across) for down in (_START, _END) for across in (_START, _END)),
        *((_FULL, across) for across in (_START, _END)),
        *((down, _FULL) for down in (_START, _END)),
    ],
    np.float32,
)
_FREQUENCIES = 8
_LEAST_SIMILARITY = 0.83
_MOST_PARTNERS = 3
_ONE_CELL_UP_TO = 4000
_PROBES = 4
_AT_ONCE = 4096


class Pairs(NamedTuple):
    """`part`, mirrored or not, resembles the window `CROPS[crop]` of `whole`."""

    whole: np.ndarray
    part: np.ndarray
    mirrored: np.ndarray
    crop: np.ndarray
    similarity: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))


def outlines(stack: Stack, window: np.ndarray = WHOLE) -> np.ndarray:
    """A unit vector for each picture, from the lowest frequencies of that window."""
    down, across = weights(window, SIDE, 0.8)
    waves = np.cos(np.pi * np.arange(_FREQUENCIES)[:, None] * centres(SIDE))
    # Weighting by frequency drops the brightness, and keeps the broadest shapes, which many pictures share, from ruling.
    weight = np.hypot(*np.mgrid[:_FREQUENCIES, :_FREQUENCIES]).reshape(-1, 1)
    projection = (np.kron(waves @ down, waves @ across) * weight).astype(np.float32)
    greys = np.array_split(stack.grey, len(stack) // _AT_ONCE + 1)
    vectors = np.concatenate([grey.reshape(-1, SIDE * SIDE).astype(np.float32) @ projection.T for grey in greys])
    # A blank picture has only rounding errors to show, and stays near zero.
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + SIDE)


def with_mirror_images(vectors: np.ndarray) -> np.ndarray:
    """The outlines, and after them those of the mirrored pictures, whose odd waves across change sign."""
    return np.concatenate([vectors, vectors * np.resize(np.array([1, -1], np.float32), _FREQUENCIES**2)])


def has_shape(stack: Stack) -> np.ndarray:
    return np.linalg.norm(outlines(stack), axis=1) >= _LEAST_SIMILARITY


def likely_pairs(stack: Stack, asking: np.ndarray) -> Work[Pairs]:
    """For each picture of `asking`, the few others that most resemble it or a crop of it."""
    index, askers = _Index(with_mirror_images(outlines(stack))), stack[asking]
    found = []
    for crop, window in enumerate(CROPS):
        for nearest, similarity in index.nearest(outlines(askers, window), asking):
            mirrored, part = np.divmod(nearest, len(stack))
            pairs = Pairs(asking, part, mirrored.astype(bool), np.full(len(asking), crop), similarity)
            found.append(pairs.only(similarity >= _LEAST_SIMILARITY))
        yield Progress("Looking for copies", crop + 1, len(CROPS))
    return _best_few(Pairs(*map(np.concatenate, zip(*found, strict=True))), len(stack))


def _best_few(pairs: Pairs, pictures: int) -> Pairs:
    """Each pair once, at its best crop, and only a picture's best few."""
    pairs = pairs.only(np.lexsort((-pairs.similarity, pairs.whole)))
    # A symmetric picture resembles its copy both ways round, so both are kept.
    names = np.ravel_multi_index((pairs.whole, pairs.part, pairs.mirrored), (pictures, pictures, 2))
    pairs = pairs.only(np.sort(np.unique(names, return_index=True)[1]))
    rank = np.arange(len(pairs.whole)) - np.searchsorted(pairs.whole, pairs.whole)
    return pairs.only(rank < _MOST_PARTNERS)


class _Index:
    """Outlines sorted into cells around some of their number, so that a search reads only the nearest cells."""

    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors
        cells = 1 if len(vectors) <= _ONE_CELL_UP_TO else round(len(vectors) ** 0.5)
        self._pivots = vectors[np.random.default_rng(0).choice(len(vectors), cells, replace=False)]
        self._members = _by_cell(self._cells(vectors, 1)[0], cells)

    def nearest(self, queries: np.ndarray, askers: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """From each cell that is probed, each query's nearest outline other than its own, and their similarity."""
        for probed in self._cells(queries, min(_PROBES, len(self._pivots))):
            nearest, similarity = np.zeros(len(queries), int), np.zeros(len(queries), np.float32)
            for members, visitors in zip(self._members, _by_cell(probed, len(self._pivots)), strict=True):
                for start in range(0, len(visitors) if len(members) else 0, _AT_ONCE // 8):
                    some = visitors[start : start + _AT_ONCE // 8]
                    table = queries[some] @ self._vectors[members].T
                    for own in (askers[some], askers[some] + len(self._vectors) // 2):
                        column = np.searchsorted(members, own).clip(max=len(members) - 1)
                        here = np.flatnonzero(members[column] == own)
                        table[here, column[here]] = 0
                    best = table.argmax(axis=1)
                    nearest[some], similarity[some] = members[best], table[np.arange(len(some)), best]
            yield nearest, similarity

    def _cells(self, vectors: np.ndarray, count: int) -> np.ndarray:
        """Each vector's nearest cell, its second nearest, and so on."""
        cells = np.empty((count, len(vectors)), int)
        for start in range(0, len(vectors), _AT_ONCE):
            table = vectors[start : start + _AT_ONCE] @ self._pivots.T
            for chosen in cells[:, start : start + _AT_ONCE]:
                chosen[:] = table.argmax(axis=1)
                table[np.arange(len(table)), chosen] = -1
        return cells


def _by_cell(cells: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(cells, kind="stable"), np.bincount(cells, minlength=count).cumsum()[:-1])
