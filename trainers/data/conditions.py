"""What happens to pictures between their making and the analyst. Each is applied to both classes alike."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from ganscope.engines.record import Box

Change = Callable[[Image.Image, np.random.Generator], Image.Image]


def resaved(image: Image.Image, format: str = "JPEG", **options: Any) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return Image.open(buffer).convert("RGB")


def resized(image: Image.Image, factor: float, resample: int = Image.Resampling.BICUBIC) -> Image.Image:
    return image.resize((max(1, round(image.width * factor)), max(1, round(image.height * factor))), resample)


def shrunk(image: Image.Image, side: int = 256) -> Image.Image:
    return resized(image, min(1.0, side / min(image.size)))


def box_anywhere(size: tuple[int, int], width: int, height: int, random: np.random.Generator) -> Box:
    """Inside a picture of `size`."""
    left, top = int(random.integers(size[0] - width + 1)), int(random.integers(size[1] - height + 1))
    return left, top, left + width, top + height


def randomly_compressed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    if random.random() < 0.06:
        return resaved(image, "WEBP", quality=int(random.integers(65, 96)), method=0)
    qualities = [75, 85, int(random.integers(50, 90)), int(random.integers(88, 101))]
    quality = random.choice(qualities, p=[0.3, 0.25, 0.2, 0.25])
    return resaved(image, quality=int(quality), subsampling=int(random.choice([0, 1, 2], p=[0.15, 0.05, 0.8])))


def greyscale(image: Image.Image) -> Image.Image:
    return image.convert("L").convert("RGB")


_REHANDLINGS: tuple[Callable[[Image.Image], Image.Image], ...] = (
    lambda image: resized(resaved(image, quality=70), 0.85),
    greyscale,
    lambda image: image.transpose(Image.Transpose.ROTATE_90),
    lambda image: resaved(image, "WEBP", quality=50),
)
CORPUS_CONDITIONS = ("original", "jpeg75", "shared", "rehandled")
CONDITION_MEANINGS = {
    "original": "each file as it is stored",
    "jpeg75": "saved again as a JPEG of quality 75",
    "shared": "shrunk to a shorter side of 256 px and saved as a JPEG of quality 85, as a website would",
    "rehandled": "one of: JPEG 70 and a resize to 85%, greyscale, a quarter turn, or WebP 50",
    "paper-jpeg": "saved as a JPEG of quality 100, 90, 70 or 50",
    "paper-resize": "shrunk by up to a half",
}
CONDITIONS: dict[str, Change] = {
    "original": lambda image, _: image,
    "jpeg75": lambda image, _: resaved(image, quality=75),
    "shared": lambda image, _: resaved(shrunk(image), quality=85),
    "rehandled": lambda image, random: _REHANDLINGS[random.integers(len(_REHANDLINGS))](image),
    "paper-jpeg": lambda image, random: resaved(image, quality=int(random.choice([100, 90, 70, 50]))),
    # The paper resizes 256 px images to one of these sizes; other images keep the same ratios.
    "paper-resize": lambda image, random: resized(image, random.choice([256, 200, 150, 128]) / 256),
}
