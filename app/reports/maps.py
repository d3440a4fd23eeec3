"""The map of where a picture looks generated, laid over the picture."""

from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw

from ganscope.engines.finding import AreaMap
from ganscope.engines.media.picture import Picture
from ganscope.engines.settings import Settings

if TYPE_CHECKING:
    from ganscope.engines.analysis import Analyser

LEGEND = (
    "Map. Shows where the picture looks generated: from no tint at even odds, through yellow, to red. It guides the eye "
    "and is no verdict: some real areas light up too, and small edits are often missed. A blue box marks an area "
    "that differs from the rest, as an edited one does, generated or not."
)
_SCORES = (0.5, 0.75, 1.0)
_RED_GREEN_BLUE_ALPHA = ((255, 255, 220), (220, 200, 0), (0, 0, 0), (0, 130, 180))
_OUTLINE = (0, 110, 255)


def map_over(clean: Image.Image, picture: Image.Image) -> Image.Image:
    """Over a grey copy of `clean`, which is `picture` at any scale, so that its own reds are not read as scores."""
    scores, foreign_area = _map_of(picture)
    colours = np.stack([np.interp(scores, _SCORES, channel) for channel in _RED_GREEN_BLUE_ALPHA], axis=-1)
    tint = Image.fromarray(colours.astype(np.uint8)).resize(clean.size, Image.Resampling.BILINEAR)
    shown = Image.alpha_composite(clean.convert("L").convert("RGBA"), tint).convert("RGB")
    if foreign_area:
        box = [edge * clean.width / picture.width for edge in foreign_area]
        ImageDraw.Draw(shown).rectangle(box, outline=_OUTLINE, width=max(clean.size) // 150 + 1)
    return shown


def _map_of(picture: Image.Image) -> AreaMap:
    return _analyser(Settings.current(device="cpu")).area_map(Picture(picture))


@cached(LRUCache(1), key=lambda settings: settings.key)
def _analyser(settings: Settings) -> "Analyser":
    from ganscope.engines.analysis import Analyser  # Most reports need no torch.

    return Analyser(settings)
