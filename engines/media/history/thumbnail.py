"""The small copy that a camera stores in a file, which editors often leave as it was."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.decoding.pixels import known_orientation, to_rgb, upright
from ganscope.engines.media.metadata.fields import Metadata
from ganscope.engines.problems import Problem

_MOST_PIXELS, _LEAST_SIDE = 4_000_000, 32
# Both are compared as this many cells a side, each the mean of some samples a side.
_CELLS, _SAMPLES = 32, 10
# A cell differs if it lies this many levels outside the range of the other picture's cells around it.
_LEVELS, _CELLS_NEEDED = 32, 3
_FLAT, _BLACK = 10, 24


def thumbnail_of(metadata: Metadata) -> Image.Image | None:
    """Upright, by the orientation that the file gives for its picture."""
    try:
        reader = JpegReader(metadata.thumbnail or b"")
        if reader.header.width * reader.header.height > _MOST_PIXELS or min(reader.header.size) < _LEAST_SIDE:
            return None
        stored = reader.read(0)
    except (Problem, OSError, ValueError):
        return None
    orientation = (metadata.first("Orientation") or "")[:1]
    turn = known_orientation(int(orientation) if orientation.isdecimal() else 1)
    return None if stored.gaps else upright(to_rgb(stored.image), turn)


def thumbnail_differs(thumbnail: Image.Image, image: Image.Image) -> bool:
    """Programs that turn a picture often leave its thumbnail as it lay, so a quarter turn is no difference."""
    side = _CELLS * _SAMPLES
    # Samples cost the same for any size of picture, but a small one must be blended as its thumbnail was.
    resampling = Image.Resampling.NEAREST if min(image.size) > 2 * side else Image.Resampling.BOX
    cells = np.asarray(image.resize((side, side), resampling).reduce(_SAMPLES), np.int16)
    turned = (upright(thumbnail, orientation) for orientation in (1, 6, 8, 3))
    views = (view for one in turned for view in _views(one, image.width / image.height))
    return all(_differ(view, cells) for view in views)


def _views(thumbnail: Image.Image, aspect: float) -> Iterator[np.ndarray]:
    """Cameras fit every picture into 160×120, by stretching it or between plain bars, and not always to the pixel."""
    width, height = thumbnail.size
    bar_x, bar_y = max(width - height * aspect, 0) / 2, max(height - width / aspect, 0) / 2
    boxes = [(0.0, 0.0, float(width), float(height))]
    # A picture that was cropped to its middle has the same shape as one between bars, but not the plain bars.
    if max(bar_x, bar_y) >= 1 and _has_plain_bars(np.asarray(thumbnail), int(bar_x), int(bar_y)):
        boxes.insert(0, (bar_x, bar_y, width - bar_x, height - bar_y))
    if lit := thumbnail.convert("L").point(lambda level: max(level - _BLACK, 0)).getbbox():
        boxes.append(lit)
    for box in dict.fromkeys(boxes):
        yield np.asarray(thumbnail.resize((_CELLS, _CELLS), Image.Resampling.BOX, box), np.int16)


def _has_plain_bars(pixels: np.ndarray, bar_x: int, bar_y: int) -> bool:
    lines, bar = (pixels.swapaxes(0, 1), bar_x) if bar_x else (pixels, bar_y)
    # JPEG rings where a bar meets the picture.
    outer = max(bar // 2, 1)
    return bool(np.concatenate([lines[:outer], lines[-outer:]]).std(axis=(0, 1)).max() < _FLAT)


def _differ(one: np.ndarray, other: np.ndarray) -> bool:
    beyond = np.maximum(_beyond(one, other), _beyond(other, one))
    return int(np.count_nonzero(beyond > _LEVELS)) >= _CELLS_NEEDED


def _beyond(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each cell but the outermost, which bars bleed into. The range allows for a shift or a sharper edge."""
    inner = _CELLS - 2
    around = np.stack([other[y : y + inner, x : x + inner] for y in range(3) for x in range(3)])
    middle = one[1:-1, 1:-1]
    return np.maximum(middle - around.max(axis=0), around.min(axis=0) - middle).max(axis=2)
