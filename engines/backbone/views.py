"""What the backbone sees of a picture: its look at a small size, and its textures at half and at full size."""

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from ganscope.engines.backbone.design import Framing
from ganscope.engines.backbone.weights import SIDE
from ganscope.engines.media.picture import Picture

VIEWS = ("whole", "half", "native")
Views = dict[str, np.ndarray]


def views_of(picture: Picture, framing: Framing) -> Views:
    """The most telling first. A view that would only repeat another is left out."""
    views = {"whole": whole_view(picture, framing.whole)}
    # No generator draws at a camera's resolution, so a larger picture is read at about a generator's.
    reduction = max(1, 2 * min(picture.size) / framing.halved_from)
    if min(picture.size) >= framing.half_from:
        views["half"] = mosaic(picture.reduced(2 * reduction), framing.tiles)
    if min(picture.size) >= framing.native_from:
        views["native"] = mosaic(picture if reduction < 2 else picture.reduced(reduction), framing.tiles)
    return views


def mosaic(image: Picture | Image.Image, across: int) -> np.ndarray:
    """Small tiles from all over a picture tell far more than one crop does, and less about what it shows."""
    side = SIDE // across
    lefts, tops = (
        [int((index + 0.5) * length / across - side / 2) for index in range(across)] for length in image.size
    )
    return np.vstack([np.hstack([np.asarray(image.crop((x, y, x + side, y + side))) for x in lefts]) for y in tops])


def small_copy(picture: Picture, most: int) -> np.ndarray:
    """The picture with a shorter side between a view's and `most`: what is left of it after sharing."""
    shorter = min(picture.size)
    factor = min(max(shorter, SIDE), most) / shorter
    # Bicubic resampling does the last factor of two or more, which takes out what the halvings alias.
    pixels = np.array(picture.reduced(0.5 / factor))
    if factor == 1:
        return pixels
    # Torch's 8-bit resampling is Pillow's, vectorised.
    size = [round(side * factor) for side in reversed(picture.size)]
    planes = torch.from_numpy(pixels).permute(2, 0, 1)[None]
    return functional.interpolate(planes, size, mode="bicubic", antialias=True)[0].permute(1, 2, 0).numpy()


def whole_view(picture: Picture, most: int = 256) -> np.ndarray:
    """The centre of the small copy."""
    pixels = small_copy(picture, most)
    top, left = ((side - SIDE) // 2 for side in pixels.shape[:2])
    return np.ascontiguousarray(pixels[top : top + SIDE, left : left + SIDE])
