"""The invisible watermark that Stable Diffusion's and FLUX's own code puts on a picture.

Each 8×8 block carries one bit of a message that repeats across the picture. Of the block's sixteen 2×2 cells, the one
with the most blue chroma is moved to a quarter or three quarters of a step. Resizing or cropping removes the mark.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import accumulate
from math import comb

import numpy as np
from PIL import Image

from ganscope.engines.media.declarations.statement import Statement
from ganscope.engines.media.sampling import BLOCK, block_rows

MESSAGES = {
    "Stable Diffusion 1": b"StableDiffusionV1",
    "Stable Diffusion 2": b"SDV2",
    "Stable Diffusion XL": bytes.fromhex("b3ec907bb19e"),
    "FLUX": bytes.fromhex("2afe879cf52e"),
}
# The most, over all messages, that an unmarked picture may match with, if its bits fall at random.
FALSE_MATCH = Fraction(1, 40_000_000)
_BITS = {tool: np.unpackbits(np.frombuffer(message, np.uint8)) for tool, message in MESSAGES.items()}
_STEP = 18
# For each level of chroma: -1 at a quarter of a step, which is a zero, and 1 at three quarters.
_VOTES = -np.sin(np.arange(256) * (2 * np.pi / _STEP))
# Blue chroma, and the same with red and blue swapped, as some releases have them.
_CHROMAS = ((-0.147, -0.289, 0.436, 128), (0.436, -0.289, -0.147, 128))
_BLOCKS = 3072
_SMALLEST, _WIDEST = 256 * 256, _BLOCKS * BLOCK


def invisible_watermark(image: Image.Image) -> Iterator[Statement]:
    if image.width * image.height < _SMALLEST or min(image.size) < BLOCK or image.width > _WIDEST:
        return
    sample, rows = block_rows(image, _BLOCKS)
    cells, across = sample.reduce(2), sample.width // BLOCK
    numbers = (rows[:, None] * across + np.arange(across)).ravel()
    places = {tool: numbers % len(bits) for tool, bits in _BITS.items()}
    for chroma in _CHROMAS:
        by_cell = np.asarray(cells.convert("L", chroma)).reshape(len(rows), 4, across, 4).transpose(1, 3, 0, 2)
        # The first cell of a block is never moved.
        votes = _VOTES[by_cell.reshape(16, -1)[1:].max(axis=0)]
        for tool, bits in _BITS.items():
            wrong = _wrong_ones(votes, places[tool], bits)
            if wrong <= _most_wrong(tool):
                sentence = (
                    f"Its pixels carry the invisible watermark of {tool}: {len(bits) - 2 * wrong} of {len(bits)} bits "
                    f"match, as they would by chance in under 1 of {FALSE_MATCH.denominator:,} pictures."
                )
                yield Statement("involved", sentence, tool)


def _wrong_ones(votes: np.ndarray, places: np.ndarray, bits: np.ndarray) -> int:
    """A picture's colours push all votes one way, so the places that vote highest are taken as the ones."""
    means = np.bincount(places, votes, len(bits)) / np.maximum(np.bincount(places, minlength=len(bits)), 1)
    ones = np.count_nonzero(bits)
    return int(ones - np.count_nonzero(bits[means.argsort(kind="stable")[-ones:]]))


@cache
def _most_wrong(tool: str) -> int:
    """How many ones may be wrong before a random choice of them would do as well too often."""
    length, ones = len(_BITS[tool]), int(_BITS[tool].sum())
    allowed = FALSE_MATCH / (len(MESSAGES) * len(_CHROMAS)) * comb(length, ones)
    ways = accumulate(comb(ones, wrong) * comb(length - ones, wrong) for wrong in range(ones + 1))
    return len([count for count in ways if count <= allowed]) - 1
