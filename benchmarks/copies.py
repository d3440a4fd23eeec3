"""The ways in which a picture is copied, for measuring the groups."""

import io
from collections.abc import Callable
from random import Random

from PIL import Image, ImageOps

from ganscope.engines.media.picture import scaled

Change = Callable[[Image.Image, Random], Image.Image]


def _cut(image: Image.Image, left: float, top: float, right: float, bottom: float) -> Image.Image:
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def resized(image: Image.Image, random: Random) -> Image.Image:
    return scaled(image, random.uniform(0.4, 0.9))


def cropped(image: Image.Image, random: Random) -> Image.Image:
    """By a tenth of its width and of its height, shared between the sides at random."""
    left, top = random.uniform(0, 0.1), random.uniform(0, 0.1)
    return _cut(image, left, top, 0.1 - left, 0.1 - top)


def cropped_on_one_side(image: Image.Image, random: Random) -> Image.Image:
    return _cut(image, *random.sample([0.1, 0, 0, 0], 4))


def cropped_on_every_side(image: Image.Image, _: Random) -> Image.Image:
    return _cut(image, 0.1, 0.1, 0.1, 0.1)


def mirrored(image: Image.Image, _: Random) -> Image.Image:
    return ImageOps.mirror(image)


def grey(image: Image.Image, _: Random) -> Image.Image:
    return image.convert("L").convert("RGB")


def recompressed(image: Image.Image, random: Random) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=random.randint(30, 85))
    return Image.open(buffer).convert("RGB")


def all_five(image: Image.Image, random: Random) -> Image.Image:
    for change in (cropped, resized, mirrored, grey, recompressed):
        image = change(image, random)
    return image


CHANGES: tuple[Change, ...] = (
    resized,
    cropped,
    cropped_on_one_side,
    cropped_on_every_side,
    mirrored,
    grey,
    recompressed,
    all_five,
)
