"""Choosing, from tiny copies of a film's frames, the few that are worth judging."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GLANCE_SIDE = 16
# The mean difference, in levels of 255, from which two frames show different scenes.
NEW_SCENE = 12.0


class Glance(NamedTuple):
    at: float
    pixels: NDArray[np.float32]


def differences(pixels: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.abs(pixels - others).mean(axis=(-3, -2, -1)))


def choose(glances: Sequence[Glance], length: float, by_time: int, by_scene: int) -> list[int]:
    """The numbers of the glances that show at evenly spaced times, and of those least like any chosen before."""
    times = [glance.at for glance in glances]
    moments = (length * (step + 0.5) / by_time for step in range(by_time))
    chosen = {max(bisect_right(times, moment) - 1, 0) for moment in moments}
    pixels = np.stack([glance.pixels for glance in glances])
    novelty = np.min([differences(pixels, pixels[number]) for number in chosen], axis=0)
    for _ in range(by_scene):
        if novelty.max() < NEW_SCENE:
            break
        chosen.add(number := int(novelty.argmax()))
        novelty = np.minimum(novelty, differences(pixels, pixels[number]))
    return sorted(chosen)
