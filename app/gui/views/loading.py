"""Decoded pictures, kept while they fit a budget, so that stepping through files needs no waiting."""

from dataclasses import dataclass, field

from cachetools import LRUCache
from PIL import Image

from ganscope.app.casework.preview import Preview, load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.spectrum.display import Power, mean_power

BUDGET_PIXELS = 26_000_000
_MOST_KEPT = 8
_OVERVIEW_SIDE = 700


@dataclass
class Loaded:
    preview: Preview
    overview: Image.Image
    _powers: dict[tuple[str, bool], Power] = field(default_factory=dict)

    @classmethod
    def of(cls, preview: Preview) -> "Loaded":
        return cls(preview, preview.rendered(_OVERVIEW_SIDE))

    def power(self, channel: str, residual: bool) -> Power:
        if (channel, residual) not in self._powers:
            self._powers[channel, residual] = mean_power(self.preview.image, channel, residual)
        return self._powers[channel, residual]


def load(row: Row, seconds: float | None) -> Loaded:
    return Loaded.of(load_preview(row, seconds))


class RecentPictures:
    """For use from one background thread."""

    def __init__(self) -> None:
        self._kept: LRUCache[tuple[str, str | None, float | None], Loaded] = LRUCache(BUDGET_PIXELS, _cost)

    def load(self, row: Row, seconds: float | None) -> Loaded:
        key = row.path, row.sha256, seconds
        if key not in self._kept:
            self._kept[key] = load(row, seconds)
        return self._kept[key]


def _cost(loaded: Loaded) -> int:
    """A small picture still takes one of few places, and a huge one is kept alone."""
    width, height = loaded.preview.image.size
    return min(max(width * height, BUDGET_PIXELS // _MOST_KEPT), BUDGET_PIXELS)
