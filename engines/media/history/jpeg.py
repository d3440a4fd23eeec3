"""How a JPEG file was coded, and whether its picture had been a JPEG before."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.metadata.fields import Field
from ganscope.engines.media.sampling import BLOCK, block_rows

_SUBSAMPLING = {(1, 1): "4:4:4", (2, 1): "4:2:2", (2, 2): "4:2:0", (1, 2): "4:4:0", (4, 1): "4:1:1", (4, 2): "4:1:0"}
# The nine lowest frequencies but the mean, as rows and columns of a table. Higher ones are mostly zero.
_DOWN, _ACROSS = np.array([(0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2), (2, 1), (0, 3), (3, 0)]).T
_COSINES = np.cos(np.outer(np.arange(4), np.arange(BLOCK) + 0.5) * np.pi / BLOCK) / 2
_COSINES[0] /= np.sqrt(2)
_BASIS = np.einsum("fy,fx->yxf", _COSINES[_DOWN], _COSINES[_ACROSS]).reshape(BLOCK * BLOCK, -1).astype(np.float32)
_BLOCKS, _LEVELS = 3072, 20
_DEVIATIONS, _FREQUENCIES_NEEDED = 4, 3
# The EXIF orientations that put the stored picture's first column on the right, its first row at the bottom, or swap the two.
_MIRRORED_ACROSS, _MIRRORED_DOWN, _SWAPPED = (2, 3, 6, 7), (3, 4, 7, 8), (5, 6, 7, 8)


@dataclass(frozen=True)
class Coding:
    # Luminance first.
    tables: list[list[int]]
    subsampling: str | None
    progressive: bool
    in_rgb_or_cmyk: bool

    @property
    def quality(self) -> int:
        """That of libjpeg's nearest table."""
        return int(np.abs(_standard_tables() - self.tables[0]).sum(axis=1).argmin()) + 1

    def fields(self) -> list[Field]:
        is_standard = _standard_tables()[self.quality - 1].tolist() == self.tables[0]
        values = {
            "Coding": "Progressive" if self.progressive else "Sequential",
            "Subsampling": self.subsampling,
            "Tables": f"libjpeg's at quality {self.quality}" if is_standard else "A camera's or an editor's own",
            **{f"Table {number}": " ".join(map(str, table)) for number, table in enumerate(self.tables)},
        }
        return [Field("JPEG", name, value) for name, value in values.items() if value]


def coding_of(data: bytes) -> Coding | None:
    header = JpegReader(data).header
    (_, across, down, luminance), *colours = header.layer
    if luminance not in header.quantization:
        return None
    order = sorted(header.quantization, key=lambda number: number != luminance)
    ratio = (across // max(colours[0][1], 1), down // max(colours[0][2], 1)) if colours else (0, 0)
    return Coding(
        [list(header.quantization[number]) for number in order],
        _SUBSAMPLING.get(ratio),
        bool(header.info.get("progressive")),
        header.mode == "CMYK" or (header.info.get("adobe_transform") == 0 and header.mode == "RGB"),
    )


def double_compressed(image: Image.Image, orientation: int, coding: Coding) -> bool:
    """In a picture that was quantised once, larger coefficients are rarer. A coarser first pass leaves gaps among them.

    It cannot show a first pass that was finer than the last, nor one before a crop or a resize.
    """
    if min(image.size) < 8 * BLOCK or coding.in_rgb_or_cmyk:
        return False
    left = image.width % BLOCK if orientation in _MIRRORED_ACROSS else 0
    top = image.height % BLOCK if orientation in _MIRRORED_DOWN else 0
    sample, rows = block_rows(image, _BLOCKS, left, top)
    blocks = (
        np.asarray(sample.convert("L")).reshape(len(rows), BLOCK, -1, BLOCK).swapaxes(1, 2).reshape(-1, BLOCK * BLOCK)
    )
    table = np.reshape(coding.tables[0], (BLOCK, BLOCK)).clip(1)
    steps = table[_ACROSS, _DOWN] if orientation in _SWAPPED else table[_DOWN, _ACROSS]
    levels = np.rint(np.abs(blocks.astype(np.float32) @ _BASIS) / steps).astype(np.int64)
    # Drawings and text repeat a few blocks, which would make peaks of their own.
    _, distinct = np.unique(levels @ 61 ** np.arange(len(steps)), return_index=True)
    return sum(_has_gaps(one) for one in levels[distinct].T) >= _FREQUENCIES_NEEDED


def _has_gaps(levels: np.ndarray) -> bool:
    counts = np.bincount(levels.clip(max=_LEVELS), minlength=_LEVELS + 1)[1:_LEVELS]
    rarest_below, counts = np.minimum.accumulate(counts)[:-1], counts[1:]
    significant = counts - rarest_below > _DEVIATIONS * np.sqrt(counts + rarest_below)
    return bool((significant & (counts > 2 * rarest_below)).any())


@cache
def _standard_tables() -> np.ndarray:
    """libjpeg's luminance table at each quality from 1 to 100."""
    buffer = io.BytesIO()
    Image.new("L", (BLOCK, BLOCK)).save(buffer, "JPEG", quality=50)
    base = np.array(JpegReader(buffer.getvalue()).header.quantization[0])
    quality = np.arange(1, 101)[:, None]
    return ((base * np.where(quality < 50, 5000 // quality, 200 - 2 * quality) + 50) // 100).clip(1, 255)
