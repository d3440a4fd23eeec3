"""Square tiles at native resolution, spread evenly over a picture."""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Tiles start on multiples of 16, so JPEG's grid and an up-sampler's have the same phase in all of them.
GRID = 16
_MIN_CHANGING_SHARE = 0.15
_MIN_LEVELS = 6


class Croppable(Protocol):
    @property
    def size(self) -> tuple[int, int]: ...

    def crop(self, box: tuple[int, int, int, int]) -> Image.Image: ...


class Tiles(NamedTuple):
    corners: list[tuple[int, int]]
    pixels: NDArray[np.uint8]  # tile, row, column, channel


def tile_corners(width: int, height: int, size: int, limit: int) -> list[tuple[int, int]]:
    if min(width, height) < size:
        return []
    columns, rows = round(width / size + 0.2), round(height / size + 0.2)
    if columns * rows > limit:
        rows = min(rows, limit, max(1, int(math.sqrt(limit * rows / columns))))
        columns = min(columns, limit // rows)
    return [(x, y) for y in _starts(height, size, rows) for x in _starts(width, size, columns)]


def _starts(length: int, size: int, count: int) -> list[int]:
    centres = ((index + 0.5) * length / count for index in range(count))
    return sorted({int(min(max(centre - size / 2, 0), length - size)) // GRID * GRID for centre in centres})


def has_texture(tile: NDArray[np.uint8]) -> bool:
    """False for blank areas and line art, where neither a camera nor a generator leaves noise."""
    green = tile[::4, :, 1]
    changing = np.count_nonzero(green[:, 1:] != green[:, :-1]) / green.size
    return bool(changing >= _MIN_CHANGING_SHARE and np.count_nonzero(np.bincount(green.ravel())) >= _MIN_LEVELS)


def cut_tiles(image: Croppable, size: int, limit: int) -> Tiles:
    """Up to `limit` textured tiles. Of a large picture only they are copied, so its size costs nothing."""
    corners = tile_corners(*image.size, size, limit)
    if math.prod(image.size) <= 1.5 * len(corners) * size * size:
        whole = np.asarray(image.crop((0, 0, *image.size)))
        cut = {(x, y): whole[y : y + size, x : x + size] for x, y in corners}
    else:
        cut = {(x, y): np.asarray(image.crop((x, y, x + size, y + size))) for x, y in corners}
    kept = {corner: tile for corner, tile in cut.items() if has_texture(tile)}
    return Tiles(list(kept), np.array(list(kept.values()), np.uint8).reshape(-1, size, size, 3))
