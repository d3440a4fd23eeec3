"""Pictures with an area from another picture, or with an area that a simulator redrew."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import scaled
from ganscope.engines.record import Box
from ganscope.trainers.data.conditions import randomly_compressed
from ganscope.trainers.data.dataset import Sample

_SHORTER_SIDES = (320, 900)
_SHAPE_SIDE = 128


class Paste(NamedTuple):
    """`donor` covers a share of `ground` within `shares`. With a `box` it is that part of the ground, redrawn."""

    seed: int
    ground: Sample
    donor: Sample | None
    shares: tuple[float, float] = (0.04, 0.4)
    box: Box | None = None


def pasted(paste: Paste) -> tuple[Image.Image, Image.Image]:
    """The picture, perhaps compressed afterwards, and a mask that is white on the area."""
    random = np.random.default_rng(paste.seed)
    image = load_picture(paste.ground.path).image if paste.box else ground_of(paste.ground, random)
    mask = Image.new("L", image.size)
    if paste.donor:
        shape = _random_shape(random)
        box = paste.box or _random_box(
            image.size, random.uniform(*paste.shares) * 255 / np.asarray(shape).mean(), random
        )
        covered, donor = image.crop(box), load_picture(paste.donor.path).image
        area = donor if paste.box else _fitted(donor, covered, random)
        shape = shape.resize(covered.size, Image.Resampling.BILINEAR)
        image.paste(area, box, shape)
        mask.paste(shape, box)
    return (randomly_compressed(image, random) if random.random() < 0.65 else image), mask


def ground_of(sample: Sample, random: np.random.Generator, sides: tuple[int, int] = _SHORTER_SIDES) -> Image.Image:
    picture, side = load_picture(sample.path), random.uniform(*sides)
    image = picture.reduced(min(picture.size) / side)
    return scaled(image, min(1.0, side / min(image.size)))


def _random_shape(random: np.random.Generator) -> Image.Image:
    """An ellipse, a rectangle, a polygon or a brush's stroke, with a hard or a soft edge."""
    shape, softness = Image.new("L", (_SHAPE_SIDE, _SHAPE_SIDE)), int(random.choice([0, 1, 2, 4, 7]))
    draw, low, high = ImageDraw.Draw(shape), 2 * softness, _SHAPE_SIDE - 2 * softness
    match random.integers(4):
        case 0:
            draw.ellipse((low, low, high, high), 255)
        case 1:
            draw.rectangle((low, low, high, high), 255)
        case 2:
            turns = np.exp(2j * np.pi * (np.arange(9) + random.random(9)) / 9) * random.uniform(0.55, 1, 9)
            corners = np.column_stack([turns.real, turns.imag]) * (high - low) / 2 + _SHAPE_SIDE / 2
            draw.polygon(corners.ravel().tolist(), 255)
        case _:
            draw.line(random.uniform(low + 12, high - 12, 12).tolist(), 255, 36, "curve")
    return shape.filter(ImageFilter.GaussianBlur(softness))


def _random_box(size: tuple[int, int], share: float, random: np.random.Generator) -> Box:
    stretch = np.exp(random.uniform(-0.3, 0.3) * np.array([1, -1]))
    width, height = np.minimum(np.sqrt(share * size[0] * size[1]) * stretch, size).astype(int).clip(1).tolist()
    left, top = int(random.integers(size[0] - width + 1)), int(random.integers(size[1] - height + 1))
    return left, top, left + width, top + height


def _fitted(donor: Image.Image, covered: Image.Image, random: np.random.Generator) -> Image.Image:
    """Some or all of the donor. Most take on the colours that they cover, as a careful edit does."""
    spare = max(0.0, 1 - max(covered.width / donor.width, covered.height / donor.height)) / 2
    area = ImageOps.fit(donor, covered.size, bleed=min(spare, random.uniform(0, 0.35)))
    if random.random() < 0.35:
        return area
    new, old = (np.asarray(one, np.float32) for one in (area, covered))
    gain = (old.std() / (new.std() + 1)).clip(0.5, 1.5)
    matched = (new - new.mean(axis=(0, 1))) * gain + old.mean(axis=(0, 1))
    return Image.fromarray(matched.round().clip(0, 255).astype(np.uint8))
