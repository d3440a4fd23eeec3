"""Judging a picture that is in the caller's memory, and in no file."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ganscope.app.scanning.worker import analyser_for
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

_MOST_CHANNELS = 4


class Pixels(NamedTuple):
    name: str
    image: Image.Image


def pixels_of(image: Image.Image | NDArray[Any]) -> Pixels:
    """In upright 8-bit RGB, by the same rules as a file's."""
    from ganscope.engines.media.decoding.pillow import orientation_of
    from ganscope.engines.media.decoding.pixels import from_samples, to_rgb, upright

    if isinstance(image, Image.Image):
        # Pillow turns a TIFF upright as it loads it, and only then drops the tag.
        plain = image.copy()
        _check_size(plain.size)
        return Pixels("<image>", upright(to_rgb(plain), orientation_of(image)))
    samples = np.asarray(image)
    if samples.dtype.kind not in "uif":
        raise TypeError("An image must be a path, a Pillow image or an array of numbers.")
    if samples.ndim not in (2, 3) or np.atleast_3d(samples).shape[2] > _MOST_CHANNELS:
        raise Problem(f"An array needs the shape (height, width) or (height, width, channels), not {samples.shape}.")
    _check_size(samples.shape)
    if samples.min() < 0:
        raise Problem("An array's values must start from 0. Undo any normalisation first.")
    return Pixels("<array>", to_rgb(from_samples(samples)))


def analyse(settings: Settings, pixels: Pixels) -> Record:
    from ganscope.engines.media.picture import Picture

    return analyser_for(settings).analyse_picture(pixels.name, Picture(pixels.image))


def _check_size(sides: tuple[int, ...]) -> None:
    if not all(sides):
        raise Problem("The picture has no pixels.")
