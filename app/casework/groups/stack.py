"""Many likenesses as arrays, and reading a window of each."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ganscope.engines.likeness import COLOUR_SIDE, SIDE, Likeness

_LAYOUT = np.dtype([("grey", np.uint8, (SIDE, SIDE)), ("colour", np.uint8, (COLOUR_SIDE, COLOUR_SIDE, 2))])
# A window is a part of a picture: its top and bottom, then its left and right, from 0 to 1.
WHOLE = np.array([[0, 1], [0, 1]], np.float32)
_NEUTRAL = 128
# JPEG and rounding leave a grey picture's Cb and Cr this near to neutral.
_GREY_WITHIN = 1


@dataclass(frozen=True)
class Stack:
    grey: np.ndarray
    colour: np.ndarray

    @classmethod
    def of(cls, likenesses: Iterable[Likeness]) -> "Stack":
        packed = np.fromiter(likenesses, _LAYOUT)
        return cls(packed["grey"], packed["colour"])

    def __len__(self) -> int:
        return len(self.grey)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Stack":
        return Stack(self.grey[chosen], self.colour[chosen])

    def followed_by(self, other: "Stack") -> "Stack":
        return Stack(np.concatenate([self.grey, other.grey]), np.concatenate([self.colour, other.colour]))

    @property
    def chroma(self) -> np.ndarray:
        return np.moveaxis(self.colour, -1, 1).astype(np.float32) - _NEUTRAL

    @property
    def coloured(self) -> np.ndarray:
        return np.abs(self.colour.astype(np.int16) - _NEUTRAL).max(axis=(1, 2, 3)) > _GREY_WITHIN

    def mirrored(self, which: np.ndarray) -> "Stack":
        grey, colour = self.grey.copy(), self.colour.copy()
        grey[which], colour[which] = grey[which, :, ::-1], colour[which, :, ::-1]
        return Stack(grey, colour)


def centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def places(windows: np.ndarray, count: int) -> np.ndarray:
    """Where `count` even samples of each window lie, along each axis."""
    return windows[..., :1] + np.diff(windows) * centres(count)


def weights(windows: np.ndarray, count: int, blur: float, side: int = SIDE) -> np.ndarray:
    """For each axis, the matrix that takes those samples. `blur` is a Gaussian's width, in samples."""
    width = np.diff(windows)[..., None] * (blur / count)
    distance = (places(windows, count).clip(0, 1)[..., None] - centres(side)) / width
    # Far weights are held above the denormal numbers, which are many times slower.
    bell = np.exp(-0.5 * np.minimum(distance**2, 60))
    return bell / bell.sum(axis=-1, keepdims=True)


def sampled(planes: np.ndarray, windows: np.ndarray, count: int, blur: float) -> np.ndarray:
    down, across = np.moveaxis(weights(windows, count, blur, planes.shape[-1]), -3, 0)
    return down @ planes @ across.swapaxes(-1, -2)
