"""What the backbone sees of a picture."""

import numpy as np
import torch
from torch.nn import functional

from ganscope.engines.backbone.weights import SIDE
from ganscope.engines.media.picture import Picture

SMALL_SIDE = 256


def small_copy(picture: Picture) -> np.ndarray:
    """The picture with a shorter side of 224 to 256 px: what is left of it after sharing."""
    shorter = min(picture.size)
    factor = min(max(shorter, SIDE), SMALL_SIDE) / shorter
    # Bicubic resampling does the last factor of two or more, which takes out what the halvings alias.
    pixels = np.array(picture.reduced(0.5 / factor))
    if factor == 1:
        return pixels
    # Torch's 8-bit resampling is Pillow's, vectorised.
    size = [round(side * factor) for side in reversed(picture.size)]
    planes = torch.from_numpy(pixels).permute(2, 0, 1)[None]
    return functional.interpolate(planes, size, mode="bicubic", antialias=True)[0].permute(1, 2, 0).numpy()


def whole_view(picture: Picture) -> np.ndarray:
    """The centre of the small copy."""
    pixels = small_copy(picture)
    top, left = ((side - SIDE) // 2 for side in pixels.shape[:2])
    return pixels[top : top + SIDE, left : left + SIDE]
