"""Views that bring out how a picture was compressed and how noisy it is. Nothing is scored by them."""

import io
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageFilter

Box = tuple[int, int, int, int]
_QUALITY = 90
_ERROR_GAIN, _NOISE_GAIN = 20, 16
# JPEG's blocks of colour are 16 px wide. Parts that start on that grid and overlap by a block join without a seam.
_GRID = 16
_PART = 2048


@dataclass(frozen=True)
class View:
    title: str
    caution: str
    transform: Callable[[Image.Image], Image.Image]

    def render(self, image: Image.Image, box: Box | None = None) -> Image.Image:
        """A part of an RGB picture at its own scale, exactly as it looks in the view of the whole."""
        left, top, right, bottom = box or (0, 0, *image.size)
        rendered = Image.new("RGB", (right - left, bottom - top))
        for y in range(top // _GRID * _GRID, bottom, _PART):
            for x in range(left // _GRID * _GRID, right, _PART):
                rendered.paste(
                    self._part(image, (x, y, min(x + _PART, right), min(y + _PART, bottom))), (x - left, y - top)
                )
        return rendered

    def _part(self, image: Image.Image, box: Box) -> Image.Image:
        left, top, right, bottom = box
        x, y = max(left - _GRID, 0), max(top - _GRID, 0)
        around = image.crop((x, y, min(right + 2 * _GRID, image.width), min(bottom + 2 * _GRID, image.height)))
        return self.transform(around).crop((left - x, top - y, right - x, bottom - y))


def _error_level(image: Image.Image) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=_QUALITY, comment=b"")
    with Image.open(buffer, formats=["JPEG"]) as saved:
        return ImageChops.difference(image, saved).point(lambda error: min(error * _ERROR_GAIN, 255))


def _noise(image: Image.Image) -> Image.Image:
    """A median follows edges, so less of the scene is left than after a blur."""
    grey = image.convert("L")
    residual = ImageChops.difference(grey, grey.filter(ImageFilter.MedianFilter(3)))
    return residual.point(lambda level: min(level * _NOISE_GAIN, 255)).convert("RGB")


VIEWS = {
    "error_level": View(
        "Error level",
        "Shows how much each part changes when saved again as JPEG. A part with another history can stand out from "
        "similar ones, but edges and texture are always bright, and it cannot show that a picture was generated.",
        _error_level,
    ),
    "noise": View(
        "Noise",
        "Shows the finest grain. A pasted or retouched part can be smoother or grainier than similar ones, but so can "
        "focus, shadow and a phone's own processing, and it cannot show that a picture was generated.",
        _noise,
    ),
}
