"""A sample of a picture's 8×8 blocks, at a cost that does not grow with the picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BLOCK = 8
_BANDS = 6


def block_rows(image: Image.Image, blocks: int, left: int = 0, top: int = 0) -> tuple[Image.Image, NDArray[np.int_]]:
    """Evenly spread bands of whole blocks, stacked, and the number of each row. The grid starts at `left` and `top`."""
    across, down = min((image.width - left) // BLOCK, blocks), (image.height - top) // BLOCK
    right, wanted = left + across * BLOCK, blocks // across
    if down <= wanted:
        return image.crop((left, top, right, top + down * BLOCK)), np.arange(down)
    bands = min(_BANDS, wanted)
    depth = wanted // bands
    starts = np.linspace(0, down - depth, bands).astype(int)
    stacked = Image.new(image.mode, (across * BLOCK, bands * depth * BLOCK), None)
    for band, row in enumerate(starts.tolist()):
        box = (left, top + row * BLOCK, right, top + (row + depth) * BLOCK)
        stacked.paste(image.crop(box), (0, band * depth * BLOCK))
    return stacked, (starts[:, None] + np.arange(depth)).ravel()
