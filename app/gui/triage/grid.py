"""Where each tile of the gallery lies. It is worked out a band at a time, so 100,000 tiles cost no more than ten."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple

MARGIN = 8


class Band(NamedTuple):
    """A run of tiles under a heading. Without a title there is no heading."""

    title: str
    size: int


class Grid:
    def __init__(self, bands: Sequence[Band], width: int, side: int, caption: int, heading: int) -> None:
        """Tiles are about `side` wide, and are stretched to fill `width`."""
        self.bands = [band for band in bands if band.size]
        self.columns = max(1, (width - 2 * MARGIN) // side)
        self.tile_width = max(1, (width - 2 * MARGIN) // self.columns)
        self.tile_height = side + caption
        self._headings = [heading if band.title else MARGIN for band in self.bands]
        heights = (
            above + ceil(band.size / self.columns) * self.tile_height
            for band, above in zip(self.bands, self._headings, strict=True)
        )
        self._tops = list(accumulate(heights, initial=0))
        self._starts = list(accumulate((band.size for band in self.bands), initial=0))
        self.size = self._starts[-1]
        self.height = self._tops[-1] + MARGIN

    def corner(self, position: int) -> tuple[int, int]:
        number = self._band_of(position)
        line, column = divmod(position - self._starts[number], self.columns)
        return MARGIN + column * self.tile_width, self._tops[number] + self._headings[number] + line * self.tile_height

    def position_at(self, x: int, y: int) -> int | None:
        return next((span[0] for span in self.spans_within(x, y, x, y)), None)

    def spans_within(self, left: int, top: int, right: int, bottom: int) -> Iterator[range]:
        """The positions of the tiles that the area touches, a line at a time."""
        first_column = max(0, (left - MARGIN) // self.tile_width)
        last_column = min(self.columns - 1, (right - MARGIN) // self.tile_width)
        for number in self._bands_between(top, bottom):
            origin, start = self._tops[number] + self._headings[number], self._starts[number]
            last_line = min((bottom - origin) // self.tile_height, (self.bands[number].size - 1) // self.columns)
            for line in range(max(0, (top - origin) // self.tile_height), last_line + 1):
                first = start + line * self.columns
                if span := range(first + first_column, min(first + last_column + 1, self._starts[number + 1])):
                    yield span

    def headings_between(self, top: int, bottom: int) -> Iterator[tuple[Band, int]]:
        """Each with its distance from the top."""
        for number in self._bands_between(top, bottom):
            if self.bands[number].title:
                yield self.bands[number], self._tops[number]

    def above(self, position: int) -> int:
        number = self._band_of(position)
        start = self._starts[number]
        if position - self.columns >= start:
            return position - self.columns
        if number == 0:
            return position
        last_line = start - 1 - (self.bands[number - 1].size - 1) % self.columns
        return min(last_line + position - start, start - 1)

    def below(self, position: int) -> int:
        number = self._band_of(position)
        column, end = (position - self._starts[number]) % self.columns, self._starts[number + 1]
        if position - column + self.columns < end:
            return min(position + self.columns, end - 1)
        return position if end == self.size else min(end + column, self._starts[number + 2] - 1)

    def _band_of(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _bands_between(self, top: int, bottom: int) -> range:
        return range(max(0, bisect_right(self._tops, top) - 1), min(len(self.bands), bisect_right(self._tops, bottom)))
