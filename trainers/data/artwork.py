"""Real photos redrawn as paintings, sketches and cartoons.

The only artworks in a typical training set are generated ones, so a head learns that a brush stroke is evidence.
These teach the backbone engine what artworks look like, so that it can decline to judge them.
"""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from ganscope.trainers.data.conditions import resized

_SIDE = 448


def random_artwork(image: Image.Image, random: np.random.Generator) -> Image.Image:
    canvas = ImageOps.fit(image, (_SIDE, _SIDE))
    style = (_painting, _wash, _sketch, _cartoon)[random.choice(4, p=[0.7, 0.14, 0.08, 0.08])]
    drawn = ImageEnhance.Contrast(style(canvas, random)).enhance(random.uniform(0.6, 1.1))
    drawn = ImageEnhance.Color(drawn).enhance(random.uniform(0.6, 1.3))
    varnished = Image.blend(drawn, Image.new("RGB", drawn.size, (205, 195, 165)), random.uniform(0, 0.3))
    return resized(varnished, 256 / _SIDE)


def _painting(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """Layers of ever finer strokes along the picture's contours, each in a slightly wrong colour."""
    canvas = image.filter(ImageFilter.GaussianBlur(8))
    draw = ImageDraw.Draw(canvas, "RGBA")
    finest, stray, stretch = random.uniform(1.5, 4.5), random.uniform(3, 16), random.uniform(1.2, 4)
    for width, cover in ((4 * finest, 3.0), (2 * finest, 1.5), (finest, random.uniform(0.3, 1))):
        blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(width / 2)), np.float32)
        down, across = np.gradient(blurred.mean(axis=2))
        count = min(6000, int(cover * _SIDE**2 / (2 * stretch * width**2)))
        x, y = random.integers(0, _SIDE, (2, count))
        angle = np.arctan2(across[y, x], -down[y, x] + 0.2) + random.normal(0, 0.3, count)
        reach = stretch * width * random.uniform(0.4, 1.4, count) * np.array([np.cos(angle), np.sin(angle)])
        ends = np.column_stack([x - reach[0], y - reach[1], x + reach[0], y + reach[1]])
        colours = blurred[y, x] + random.normal(0, stray, (count, 1)) + random.normal(0, stray / 2, (count, 3))
        inks = np.column_stack([colours.clip(0, 255), random.integers(110, 256, count)]).astype(int)
        for line, ink in zip(ends.tolist(), inks.tolist(), strict=True):
            draw.line(line, tuple(ink), round(width))
    weave = np.asarray(
        Image.fromarray(random.normal(0, random.uniform(0, 9), (224, 224)).astype(np.float32)).resize(image.size)
    )
    return Image.fromarray((np.asarray(canvas) + weave[..., None]).clip(0, 255).astype(np.uint8))


def _wash(image: Image.Image, random: np.random.Generator) -> Image.Image:
    pools = image.quantize(int(random.integers(12, 48)), Image.Quantize.FASTOCTREE)
    flat = pools.filter(ImageFilter.ModeFilter(int(random.choice([5, 7])))).convert("RGB")
    return Image.blend(flat, _painting(image, random), random.uniform(0.2, 0.6))


def _sketch(image: Image.Image, random: np.random.Generator) -> Image.Image:
    grey = image.convert("L")
    lines = ImageChops.subtract(
        grey.filter(ImageFilter.GaussianBlur(random.uniform(1.5, 5))), grey, random.uniform(0.15, 0.4)
    )
    return ImageOps.invert(lines).convert("RGB")


def _cartoon(image: Image.Image, random: np.random.Generator) -> Image.Image:
    smooth = image.filter(ImageFilter.GaussianBlur(1.5))
    return ImageChops.multiply(
        smooth.quantize(int(random.integers(6, 20)), Image.Quantize.FASTOCTREE).convert("RGB"), _sketch(smooth, random)
    )
