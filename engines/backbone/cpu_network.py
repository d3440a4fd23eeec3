"""The first blocks of frozen DINOv2, rearranged to run fast on one core."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.backbone.layers import Layer, Precision, linear, normed_linear, writing_linear
from ganscope.engines.backbone.weights import DEVIATION, HEAD_WIDTH, MEAN, PATCH, Weights, first_tokens, read_weights
from ganscope.engines.spare_cores import side_by_side

# In a narrower network, 8 bits in every layer would save little and move the features by over 3%.
_LEAST_WIDTH_FOR_8_BITS = 768
_BLOCKS_KEPT = 32


@cache
def _spreading_rotation(width: int) -> Tensor:
    """A rotation of the tokens' space that a layer norm cannot tell, since it leaves the line of equal values alone.

    A few of DINOv2's channels are far larger than the rest. Spread over all of them, they fit 8 bits.
    """
    anywhere = torch.from_numpy(np.random.default_rng(0).normal(size=(width, width)))
    upright = torch.eye(width, dtype=anywhere.dtype)
    anywhere[:, 0] = upright[:, 0] = 1
    return (torch.linalg.qr(anywhere).Q @ torch.linalg.qr(upright).Q.T).float()


class _Block:
    """Works on rotated tokens. The norms' gains and the layer scales are folded into the weights."""

    def __init__(self, weights: Weights, prefix: str, rotation: Tensor, precision: Precision, rows: int) -> None:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return weights[f"{prefix}{name}.weight"], weights[f"{prefix}{name}.bias"]

        def reading(norm: str, name: str, factor: float = 1) -> tuple[Tensor, Tensor]:
            (gain, shift), (weight, bias) = pair(norm), pair(name)
            return factor * weight * gain @ rotation, factor * (bias + weight @ shift)

        def writing(name: str, layer_scale: str) -> Layer:
            gain, (weight, bias) = rotation.T * weights[f"{prefix}{layer_scale}.lambda1"], pair(name)
            make = writing_linear if len(rotation) >= _LEAST_WIDTH_FOR_8_BITS else linear
            return make(gain @ weight, gain @ bias, precision, rows)

        factors = {"query": HEAD_WIDTH**-0.5, "key": 1, "value": 1}
        parts = [reading("norm1", f"attention.attention.{name}", factor) for name, factor in factors.items()]
        weight, bias = map(torch.cat, zip(*parts, strict=True))
        self._project = normed_linear(weight, bias, precision, rows)
        self._mix = writing("attention.output.dense", "layer_scale1")
        self.widen = normed_linear(*reading("norm2", "mlp.fc1"), precision, rows, gelu=True)
        self.narrow = writing("mlp.fc2", "layer_scale2")

    def attend(self, tokens: Tensor) -> Tensor:
        query, key, value = self._project(tokens).view(len(tokens), 3, -1, HEAD_WIDTH).permute(1, 2, 0, 3)
        if query.dtype == torch.float32:
            attended = functional.scaled_dot_product_attention(query[None], key[None], value[None], scale=1)[0]
        else:
            # Spelt out, because the CPU's fused attention gains nothing from bfloat16.
            query, key, value = (part.contiguous() for part in (query, key, value))
            attended = torch.bmm(torch.bmm(query, key.transpose(1, 2)).softmax(dim=-1), value)
        return self._mix(attended.transpose(0, 1).reshape(len(tokens), -1))


@lru_cache(_BLOCKS_KEPT)
def _block(network: str, precision: Precision, shape: tuple[int, int], number: int) -> _Block:
    """Engines that read the same network share its blocks, which take a second to make and 60 MB to keep."""
    (rows, width), weights = shape, read_weights(network, [number])
    return _Block(weights, f"encoder.layer.{number}.", _spreading_rotation(width), precision, rows)


class CpuNetwork:
    def __init__(self, network: str, blocks: int, side: int, precision: Precision) -> None:
        weights = read_weights(network, [])
        start = first_tokens(weights, side)
        rows = len(start)
        self._rotation = rotation = _spreading_rotation(start.shape[1])
        self._start = start @ rotation
        embed, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
        self._embed = linear(rotation.T @ embed.permute(0, 2, 3, 1).flatten(1), bias @ rotation, precision, rows - 1)
        self._mean, self._deviation = (255 * torch.tensor(row * side) for row in (MEAN, DEVIATION))
        self._blocks = side_by_side(partial(_block, network, precision, (rows, len(rotation))), range(blocks))

    def activations(self, view: np.ndarray) -> Iterator[tuple[Tensor, Tensor]]:
        """For each block: its class token and mean token, and its MLP's hidden units for each patch."""
        pixels = (torch.tensor(view).flatten(1) - self._mean).div_(self._deviation)
        grid = len(view) // PATCH
        tokens = self._start.clone()
        tokens[1:] += self._embed(pixels.view(grid, PATCH, grid, -1).transpose(1, 2).reshape(grid**2, -1))
        for block in self._blocks:
            tokens += block.attend(tokens)
            hidden = block.widen(tokens)
            if block is self._blocks[-1]:
                # What is left is linear, so the two rows that are read can go on alone.
                tokens = _pool(tokens) + block.narrow(_pool(hidden))
            else:
                tokens += block.narrow(hidden)
            yield _pool(tokens) @ self._rotation.T, hidden[1:]


def _pool(rows: Tensor) -> Tensor:
    """The class token's row and the mean of the others."""
    return torch.stack([rows[0], rows[1:].mean(dim=0)])
