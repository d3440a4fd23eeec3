"""What the heads read of a view: pooled activations of frozen DINOv2's middle blocks."""

from collections.abc import Callable
from itertools import islice, starmap
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.cpu_network import CpuNetwork
from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.layers import Precision, fastest_precision
from ganscope.engines.spare_cores import side_by_side

if TYPE_CHECKING:
    from ganscope.engines.backbone.library_network import LibraryNetwork


class Backbone:
    def __init__(self, reading: Reading, device: torch.device, precision: Precision | None = None) -> None:
        self._skipped = reading.first_block - 1
        self._network: CpuNetwork | LibraryNetwork
        if device.type == "cpu":
            self._network = CpuNetwork(
                reading.network, reading.last_block, reading.side, precision or fastest_precision()
            )
        else:
            # Seconds to import, which only the process that owns a GPU has to pay.
            from ganscope.engines.backbone import library_network

            self._network = library_network.LibraryNetwork(reading.network, reading.last_block, reading.side, device)

    def features(self, views: np.ndarray) -> Tensor:
        """A row a view. For each block that is read: the class token, the mean token and the hidden units' means."""
        return self._read(views, _pooled)

    def patches(self, views: np.ndarray) -> Tensor:
        """For each view and patch, the hidden units of each block that is read."""
        return self._read(views, lambda _, hidden: hidden)

    def _read(self, views: np.ndarray, summary: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        # The mode belongs to a thread.
        @torch.inference_mode()
        def summarised(pixels: np.ndarray) -> Tensor:
            read = islice(self._network.activations(pixels), self._skipped, None)
            return torch.cat(list(starmap(summary, read)), dim=-1)

        if isinstance(self._network, CpuNetwork):
            return torch.stack(side_by_side(summarised, list(views)))
        return summarised(views)


def _pooled(tokens: Tensor, hidden: Tensor) -> Tensor:
    return torch.cat([tokens.flatten(-2), hidden.mean(dim=-2, dtype=torch.float32)], dim=-1)


def token_columns(reading: Reading, features: int) -> Tensor:
    """Where the class tokens and mean tokens lie in a row of so many features."""
    blocks = reading.last_block - reading.first_block + 1
    return torch.arange(features).view(blocks, 6, -1)[:, :2].flatten()
