"""The first blocks of frozen DINOv2-small, as a feature extractor."""

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.backbone.layers import Int8NormedLinear, Linear, NormedLinear, Precision
from ganscope.engines.backbone.view import CROP
from ganscope.engines.devices import to_device
from ganscope.engines.models.downloads import BACKBONE, DOWNLOADS

BLOCKS = 8
FIRST_READ_BLOCK = 3
_PATCH, _WIDTH, _HEADS = 14, 384, 6
_GRID = CROP // _PATCH
_TOKENS = 1 + _GRID**2
# The last block's class token, which says most about what a picture shows.
CONTENT = slice(-6 * _WIDTH, -5 * _WIDTH)
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def _spreading_rotation() -> Tensor:
    """A rotation of the tokens' space that a layer norm cannot tell, since it leaves the line of equal values alone.

    A few of DINOv2's channels are far larger than the rest. Spread over all of them, they fit 8 bits.
    """
    anywhere = torch.from_numpy(np.random.default_rng(0).normal(size=(_WIDTH, _WIDTH)))
    upright = torch.eye(_WIDTH, dtype=anywhere.dtype)
    anywhere[:, 0] = upright[:, 0] = 1
    return (torch.linalg.qr(anywhere).Q @ torch.linalg.qr(upright).Q.T).float()


class _Block:
    """Works on rotated tokens. The norms' gains and the layer scales are folded into the weights."""

    def __init__(self, weights: dict[str, Tensor], prefix: str, rotation: Tensor, precision: Precision) -> None:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return weights[f"{prefix}{name}.weight"], weights[f"{prefix}{name}.bias"]

        def reading(norm: str, name: str, factor: float = 1) -> tuple[Tensor, Tensor]:
            (gain, shift), (weight, bias) = pair(norm), pair(name)
            return factor * weight * gain @ rotation, factor * (bias + weight @ shift)

        def writing(name: str, layer_scale: str) -> Linear:
            gain, (weight, bias) = rotation.T * weights[f"{prefix}{layer_scale}.lambda1"], pair(name)
            return Linear(gain @ weight, gain @ bias, precision, _TOKENS)

        normed = Int8NormedLinear if precision.int8 else NormedLinear
        factors = {"query": (_WIDTH // _HEADS) ** -0.5, "key": 1, "value": 1}
        parts = [reading("norm1", f"attention.attention.{name}", factor) for name, factor in factors.items()]
        weight, bias = map(torch.cat, zip(*parts, strict=True))
        self._project = normed(weight, bias, precision, _TOKENS)
        self._mix = writing("attention.output.dense", "layer_scale1")
        self.widen = normed(*reading("norm2", "mlp.fc1"), precision, _TOKENS, gelu=True)
        self.narrow = writing("mlp.fc2", "layer_scale2")

    def attend(self, tokens: Tensor) -> Tensor:
        # Spelt out, because the CPU's fused attention gains nothing from bfloat16.
        query, key, value = self._project(tokens).view(_TOKENS, 3, _HEADS, -1).permute(1, 2, 0, 3).contiguous()
        attended = torch.bmm(torch.bmm(query, key.transpose(1, 2)).softmax(dim=-1), value)
        return self._mix(attended.transpose(0, 1).reshape(_TOKENS, _WIDTH))


class Backbone:
    def __init__(self, device: torch.device, precision: Precision | None = None) -> None:
        precision = precision or Precision.fastest(device)
        weights = safetensors.torch.load_file(DOWNLOADS[BACKBONE].require())
        positions = weights["embeddings.position_embeddings"][0]
        grid = functional.interpolate(positions[1:].t().reshape(1, _WIDTH, 37, 37), size=_GRID, mode="bicubic")
        start = torch.cat([weights["embeddings.cls_token"][0] + positions[:1], grid.flatten(2)[0].t()])
        weights = {name: value.to(device) for name, value in weights.items()}
        rotation = _spreading_rotation().to(device)
        self._start = start.to(device) @ rotation
        embed, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
        self._embed = Linear(rotation.T @ embed.permute(0, 2, 3, 1).flatten(1), bias @ rotation, precision, _GRID**2)
        self._mean, self._deviation = (255 * torch.tensor(row * CROP, device=device) for row in (_MEAN, _DEVIATION))
        self._blocks = [_Block(weights, f"encoder.layer.{number}.", rotation, precision) for number in range(BLOCKS)]
        self._unrotate = Linear(rotation, torch.zeros_like(bias), Precision(), 2)

    @torch.inference_mode()
    def features(self, view: np.ndarray) -> Tensor:
        """For each block that is read: the class token, the mean token and the mean of the MLP's hidden units."""
        pixels = (to_device(view, self._start.device).reshape(CROP, -1) - self._mean).div_(self._deviation)
        tokens = self._start.clone()
        tokens[1:] += self._embed(pixels.view(_GRID, _PATCH, _GRID, -1).transpose(1, 2).reshape(_GRID**2, -1))
        pooled = []
        for number, block in enumerate(self._blocks):
            tokens += block.attend(tokens)
            hidden = block.widen(tokens)
            if number == BLOCKS - 1:
                # What is left is linear, so the two rows that are read can go on alone.
                tokens, hidden = _pool(tokens), _pool(hidden)
            tokens += block.narrow(hidden)
            if number >= FIRST_READ_BLOCK:
                pooled += [self._unrotate(_pool(tokens)).ravel(), hidden[1:].mean(dim=0).float()]
        return torch.cat(pooled)


def _pool(rows: Tensor) -> Tensor:
    """The class token's row and the mean of the others."""
    return torch.stack([rows[0], rows[1:].mean(dim=0)])
