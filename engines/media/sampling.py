"""A sample of a picture's 8×8 blocks, at a cost that does not grow with the picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BLOCK = 8


def block_rows(image: Image.Image, blocks: int, left: int = 0, top: int = 0) -> tuple[Image.Image, NDArray[np.int_]]:
    """Evenly spread rows of whole blocks, stacked, and their numbers. The grid starts at `left` and `top`."""
    across, down = min((image.width - left) // BLOCK, blocks), (image.height - top) // BLOCK
    rows = np.linspace(0, down - 1, min(down, blocks // across)).astype(int)
    stacked = Image.new(image.mode, (across * BLOCK, len(rows) * BLOCK), None)
    for place, row in enumerate(rows.tolist()):
        start = top + row * BLOCK
        stacked.paste(image.crop((left, start, left + stacked.width, start + BLOCK)), (0, place * BLOCK))
    return stacked, rows
