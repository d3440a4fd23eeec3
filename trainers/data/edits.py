"""Everyday edits. They leave patterns in real photos that a detector must learn are innocent."""

import string

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from ganscope.trainers.data.conditions import Change, resaved

_MOST_ENLARGED_SIDE = 2048


def _enlarged(image: Image.Image, factor: float, resample: int) -> Image.Image:
    """The centre enlarged to the picture's own size."""
    width, height = (min(side, _MOST_ENLARGED_SIDE) for side in image.size)
    left, top = int((image.width - width / factor) / 2), int((image.height - height / factor) / 2)
    return image.resize((width, height), resample, (left, top, left + width / factor, top + height / factor))


def smooth_enlargement(image: Image.Image, random: np.random.Generator) -> Image.Image:
    filters = [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]
    return _enlarged(image, random.choice([2, 2, 4, 1.5, random.uniform(1.05, 3)]), int(random.choice(filters)))


def blocky_enlargement(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return _enlarged(image, random.choice([2, 2, 3, 4, 4 / 3, random.uniform(1.05, 3)]), Image.Resampling.NEAREST)


def sharpening(image: Image.Image, random: np.random.Generator) -> Image.Image:
    if random.random() < 0.25:
        return ImageEnhance.Sharpness(image).enhance(random.uniform(1.5, 4))
    return image.filter(
        ImageFilter.UnsharpMask(random.uniform(0.6, 3), int(random.integers(60, 220)), int(random.integers(4)))
    )


def denoising(image: Image.Image, random: np.random.Generator) -> Image.Image:
    filters = [ImageFilter.MedianFilter(3), ImageFilter.GaussianBlur(random.uniform(0.4, 1.5)), ImageFilter.SMOOTH()]
    return image.filter(filters[random.integers(len(filters))])


def dithering(image: Image.Image, random: np.random.Generator) -> Image.Image:
    if random.random() < 0.35:
        bayer = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.float32) / 16
        pattern = np.tile(bayer, (image.height // 4 + 1, image.width // 4 + 1))[: image.height, : image.width, None]
        step = np.float32(255 / random.choice([3, 5, 7, 15, 31]))
        return Image.fromarray((np.floor(np.asarray(image) / step + pattern) * step).clip(0, 255).astype(np.uint8))
    palette = image.quantize(int(random.choice([32, 64, 256])), Image.Quantize.FASTOCTREE)
    return (image.quantize(palette=palette) if random.random() < 0.8 else palette).convert("RGB")


def border(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return ImageOps.expand(image, int(random.integers(2, 40)), _colour(random))


def cropped_jpeg(image: Image.Image, random: np.random.Generator) -> Image.Image:
    left, top = (int(shift) for shift in random.integers(1, 8, 2))
    return resaved(image, quality=int(random.integers(60, 96))).crop((left, top, image.width, image.height))


def screenshot(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """The picture as a screen scales it, under bars of text."""
    shown = _enlarged(image, random.choice([1, 1.1, 1.25, 1.5]), Image.Resampling.BILINEAR)
    draw = ImageDraw.Draw(shown)
    for top in random.integers(0, shown.height, random.integers(1, 5)).tolist():
        size = int(random.integers(9, 18))
        draw.rectangle((0, top, shown.width, top + 2 * size), _colour(random))
        words = "".join(random.choice(list(string.ascii_letters + " " * 10), min(shown.width // 6, 80)))
        draw.text((4, top + size // 2), words, _colour(random), font_size=size)
    return shown


def grain(image: Image.Image, random: np.random.Generator) -> Image.Image:
    shape = (image.height, image.width, int(random.choice([1, 3])))
    noise = random.standard_normal(shape, np.float32) * np.float32(random.uniform(1, 8))
    return Image.fromarray((np.asarray(image) + noise).round().clip(0, 255).astype(np.uint8))


def toning(image: Image.Image, random: np.random.Generator) -> Image.Image:
    coloured = ImageEnhance.Color(image).enhance(random.choice([0, random.uniform(0.5, 1.8)]))
    return ImageEnhance.Contrast(coloured).enhance(random.uniform(0.7, 1.4))


def _colour(random: np.random.Generator) -> tuple[int, ...]:
    return [(255, 255, 255), (0, 0, 0), tuple(random.integers(0, 256, 3).tolist())][random.integers(3)]


EDITS: dict[str, Change] = {
    edit.__name__.replace("_", "-"): edit
    for edit in (
        smooth_enlargement, blocky_enlargement, sharpening, denoising, dithering, border, cropped_jpeg, screenshot,
        grain, toning,
    )
}  # fmt: skip


def randomly_edited(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return list(EDITS.values())[random.integers(len(EDITS))](image, random)
