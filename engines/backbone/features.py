"""What the heads read of a view: pooled activations of frozen DINOv2's middle blocks."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.cpu_network import CpuNetwork
from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.layers import Precision, fastest_precision
from ganscope.engines.backbone.weights import read_weights


class Backbone:
    def __init__(self, reading: Reading, device: torch.device, precision: Precision | None = None) -> None:
        self._reading = reading
        weights = read_weights(reading.network, reading.last_block)
        if device.type == "cpu":
            on_cpu = CpuNetwork(weights, reading.last_block, precision or fastest_precision())
            self._read = lambda views: torch.stack([self._pooled(on_cpu.activations(view)) for view in views])
        else:
            # Seconds to import, which only the process that owns a GPU has to pay.
            from ganscope.engines.backbone.library_network import LibraryNetwork

            on_gpu = LibraryNetwork(weights, reading.last_block, device)
            self._read = lambda views: self._pooled(on_gpu.activations(views))

    @torch.inference_mode()
    def features(self, views: np.ndarray) -> Tensor:
        """A row a view. For each block that is read: the class token, the mean token and the hidden units' means."""
        return self._read(views)

    def _pooled(self, activations: Iterable[tuple[Tensor, Tensor]]) -> Tensor:
        columns = []
        for tokens, hidden in islice(activations, self._reading.first_block - 1, None):
            columns += [tokens.flatten(-2), hidden.mean(dim=-2, dtype=torch.float32)]
        return torch.cat(columns, dim=-1)


def token_columns(reading: Reading, features: int) -> Tensor:
    """Where the class tokens and mean tokens lie in a row of so many features."""
    blocks = reading.last_block - reading.first_block + 1
    return torch.arange(features).view(blocks, 6, -1)[:, :2].flatten()
