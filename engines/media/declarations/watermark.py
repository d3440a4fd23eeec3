"""The invisible watermark that Stable Diffusion's and FLUX's own code puts on a picture.

Each 8×8 block carries one bit of a message that repeats across the picture. Of the block's sixteen 2×2 cells, the one
with the most blue chroma is moved to a quarter or three quarters of a step. Resizing or cropping removes the mark.
"""

from collections.abc import Iterator
from fractions import Fraction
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
_STEP = 18
# Blue chroma, and the same with red and blue swapped, as some releases have them.
_CHROMA = np.array([[-0.147, -0.289, 0.436], [0.436, -0.289, -0.147]], np.float32)
_BLOCKS = 3072
_SMALLEST, _WIDEST = 256 * 256, _BLOCKS * BLOCK


def invisible_watermark(image: Image.Image) -> Iterator[Statement]:
    if image.width * image.height < _SMALLEST or min(image.size) < BLOCK or image.width > _WIDEST:
        return
    sample, rows = block_rows(image, _BLOCKS)
    across = sample.width // BLOCK
    cells = np.asarray(sample.reduce(2)).reshape(len(rows), 4, across, 4, 3).transpose(4, 1, 3, 0, 2)
    # The first cell of a block is never moved.
    peaks = (_CHROMA @ cells.reshape(3, -1).astype(np.float32)).reshape(2, 16, -1)[:, 1:].max(axis=1) + 128
    numbers = (rows[:, None] * across + np.arange(across)).ravel()
    for votes in -np.sin(peaks * (2 * np.pi / _STEP)):
        for tool, message in MESSAGES.items():
            bits = np.unpackbits(np.frombuffer(message, np.uint8))
            wrong = _wrong_ones(votes, numbers % len(bits), bits)
            chance = _chance(len(bits), int(bits.sum()), wrong) * len(MESSAGES) * len(_CHROMA)
            if chance <= FALSE_MATCH:
                sentence = (
                    f"Its pixels carry the invisible watermark of {tool}: {len(bits) - 2 * wrong} of {len(bits)} bits "
                    f"match, as they would by chance in under 1 of {FALSE_MATCH.denominator:,} pictures."
                )
                yield Statement("involved", sentence, tool)


def _wrong_ones(votes: np.ndarray, places: np.ndarray, bits: np.ndarray) -> int:
    """A picture's colours push all votes one way, so the places that vote highest are taken as the ones."""
    means = np.bincount(places, votes, len(bits)) / np.bincount(places, minlength=len(bits)).clip(1)
    return int(np.count_nonzero(bits[np.argsort(-means, kind="stable")[: bits.sum()]] == 0))


def _chance(length: int, ones: int, wrong: int) -> Fraction:
    """That a random choice of the ones has at most this many wrong."""
    ways = sum(comb(ones, count) * comb(length - ones, count) for count in range(wrong + 1))
    return Fraction(ways, comb(length, ones))
