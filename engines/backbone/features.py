"""What the heads read of a view: pooled activations of frozen DINOv2's middle blocks."""

from collections.abc import Callable, Iterable
from itertools import islice, starmap
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.cpu_network import CpuNetwork
from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.layers import Precision, fastest_precision
from ganscope.engines.backbone.weights import read_weights

if TYPE_CHECKING:
    from ganscope.engines.backbone.library_network import LibraryNetwork


class Backbone:
    def __init__(self, reading: Reading, device: torch.device, precision: Precision | None = None) -> None:
        self._skipped = reading.first_block - 1
        weights = read_weights(reading.network, reading.last_block)
        self._network: CpuNetwork | LibraryNetwork
        if device.type == "cpu":
            self._network = CpuNetwork(weights, reading.last_block, reading.side, precision or fastest_precision())
        else:
            # Seconds to import, which only the process that owns a GPU has to pay.
            from ganscope.engines.backbone import library_network

            self._network = library_network.LibraryNetwork(weights, reading.last_block, reading.side, device)

    def features(self, views: np.ndarray) -> Tensor:
        """A row a view. For each block that is read: the class token, the mean token and the hidden units' means."""
        return self._read(views, _pooled)

    def patches(self, views: np.ndarray) -> Tensor:
        """For each view and patch, the hidden units of each block that is read."""
        return self._read(views, lambda _, hidden: hidden)

    @torch.inference_mode()
    def _read(self, views: np.ndarray, summary: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        def summarised(activations: Iterable[tuple[Tensor, Tensor]]) -> Tensor:
            return torch.cat(list(starmap(summary, islice(activations, self._skipped, None))), dim=-1)

        if isinstance(self._network, CpuNetwork):
            return torch.stack([summarised(self._network.activations(view)) for view in views])
        return summarised(self._network.activations(views))


def _pooled(tokens: Tensor, hidden: Tensor) -> Tensor:
    return torch.cat([tokens.flatten(-2), hidden.mean(dim=-2, dtype=torch.float32)], dim=-1)


def token_columns(reading: Reading, features: int) -> Tensor:
    """Where the class tokens and mean tokens lie in a row of so many features."""
    blocks = reading.last_block - reading.first_block + 1
    return torch.arange(features).view(blocks, 6, -1)[:, :2].flatten()
