"""Decoded pictures, kept while they fit a budget, so that stepping through files needs no waiting."""

from collections import OrderedDict
from dataclasses import dataclass, field

from PIL import Image

from ganscope.app.casework.preview import Preview, load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.gui.image_view import OVERVIEW
from ganscope.engines.spectrum.display import Power, mean_power

BUDGET_PIXELS = 26_000_000
_MOST_KEPT = 8


@dataclass
class Shown:
    preview: Preview
    overview: Image.Image
    _powers: dict[tuple[str, bool], Power] = field(default_factory=dict)

    def power(self, channel: str, residual: bool) -> Power:
        if (channel, residual) not in self._powers:
            self._powers[channel, residual] = mean_power(self.preview.image, channel, residual)
        return self._powers[channel, residual]


def load_shown(row: Row, seconds: float | None) -> Shown:
    preview = load_preview(row, seconds)
    return Shown(preview, preview.rendered(OVERVIEW))


class Previews:
    """For use from one background thread."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str | None, float | None], Shown] = OrderedDict()

    def get(self, row: Row, seconds: float | None) -> Shown:
        key = row.sha256, seconds
        self._kept[key] = shown = self._kept.pop(key, None) or load_shown(row, seconds)
        while len(self._kept) > 1 and (len(self._kept) > _MOST_KEPT or self._pixels() > BUDGET_PIXELS):
            self._kept.popitem(last=False)
        return shown

    def _pixels(self) -> int:
        return sum(shown.preview.image.width * shown.preview.image.height for shown in self._kept.values())
