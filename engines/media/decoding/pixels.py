"""Stored pixels of any mode and depth to upright 8-bit RGB."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

_STRIP_PIXELS = 1 << 20
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Float pictures run to 1 or to 255. Highlights pass 1, but not by this much.
_BRIGHTEST_OVER_ONE = 16


def known_orientation(value: object) -> int:
    return next((orientation for orientation in _TURNS if orientation == value), 1)


def upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        image = Image.fromarray(to_8_bits(np.asarray(image)))
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    flat = Image.new("RGB", image.size, None)
    for box in strips(image):
        flat.paste(on_white(image.crop(box).convert("RGBA")), box)
    return flat


def on_white(rgba: Image.Image) -> Image.Image:
    """What lies under transparent pixels is invisible, and encoders rewrite it at will."""
    flat = Image.new("RGB", rgba.size, "white")
    flat.paste(rgba, mask=rgba)
    return flat


def strips(image: Image.Image) -> Iterator[tuple[int, int, int, int]]:
    """Boxes that cover a picture, so that working on a huge one needs no copy of it."""
    rows = max(_STRIP_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        yield 0, top, image.width, min(top + rows, image.height)


def from_samples(samples: np.ndarray, bits: int | None = None) -> Image.Image:
    """Rows of grey or RGB samples of any depth, each with or without alpha."""
    samples = np.atleast_3d(samples)
    if samples.dtype == np.uint8 and bits in (None, 8) and samples.shape[2] in (3, 4):
        # Without a copy, which for a large picture is a third of the memory.
        return Image.fromarray(samples)
    colours = 3 if samples.shape[2] >= 3 else 1
    # Alpha can fill all 16 bits beside colours that use 12.
    planes = [
        to_8_bits(part, bits) for part in (samples[..., :colours], samples[..., colours : colours + 1]) if part.size
    ]
    joined = planes[0] if len(planes) == 1 else np.dstack(planes)
    return Image.fromarray(joined[..., 0] if joined.shape[2] == 1 else joined)


def to_8_bits(values: np.ndarray, bits: int | None = None) -> np.ndarray:
    """Pillow clips deep greyscale at 255, which turns it white. `bits` is a depth that the file states exactly."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values.astype(np.float32, copy=False), nan=0, posinf=0, neginf=0).clip(0)
        return np.rint((values * (255 / _white(values))).clip(max=255)).astype(np.uint8)
    if bits and bits < 8:
        return values.astype(np.uint8) * np.uint8(255 // (2**bits - 1))
    if values.dtype.kind == "i":
        values = values.clip(0)
    used_bits = int(values.max()).bit_length()
    # Sensors store 10 or 12 bits in the low end of 16.
    depth = bits or (max(used_bits, 16) if used_bits > 12 else max(used_bits, 8))
    return (values >> (depth - 8)).astype(np.uint8, copy=False)


def _white(values: np.ndarray) -> float:
    """The bulk of a picture sets its scale: one hot pixel must not turn the rest black."""
    bulk = float(np.percentile(values, 99, method="lower"))
    return max(bulk, 1) if bulk < _BRIGHTEST_OVER_ONE else max(bulk, 255)
