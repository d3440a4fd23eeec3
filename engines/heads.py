"""A head: one hidden layer on standardised features, with an output for each kind of generator."""

import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.devices import to_device
from ganscope.engines.models.file import Arrays

_MOST_DEVIATIONS = 6


def standardise(features: Tensor, mean: Tensor, deviation: Tensor) -> Tensor:
    """Clipped, so that one unit that training never saw excited cannot decide a verdict."""
    return (features.float() - mean).div_(deviation).clamp_(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


class Head:
    """The hidden layer is stored in 8 bits, with a scale for each unit."""

    def __init__(self, arrays: Arrays, device: torch.device) -> None:
        self._parts = parts = {name: to_device(array, device).float() for name, array in arrays.items()}
        parts["hidden"] *= parts["scale"]

    def __call__(self, features: Tensor) -> Tensor:
        parts = self._parts
        hidden = standardise(features, parts["mean"], parts["deviation"]) @ parts["hidden"] + parts["bias"]
        return functional.gelu(hidden) @ parts["outputs"]
