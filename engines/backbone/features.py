"""The first blocks of frozen DINOv2-small, as a feature extractor."""

import numpy as np
import safetensors.torch
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from engines.devices import to_device
from engines.downloads import DOWNLOADS
from engines.media.picture import Picture

BACKBONE = "dinov2-small"
BLOCKS = 8
FIRST_READ_BLOCK = 3
CROP = 224
_PATCH, _WIDTH, _HEADS = 14, 384, 6
# The last block's class token, which says most about what a picture shows.
CONTENT = slice(-6 * _WIDTH, -5 * _WIDTH)
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def backbone_view(picture: Picture) -> np.ndarray:
    """The centre of the picture at avatar size: what is left of it after sharing."""
    image = picture.small
    if min(image.size) < CROP:
        side = min(image.size)
        left, top = (image.width - side) // 2, (image.height - side) // 2
        return np.asarray(image.resize((CROP, CROP), Image.Resampling.BICUBIC, (left, top, left + side, top + side)))
    left, top = (image.width - CROP) // 2, (image.height - CROP) // 2
    return np.asarray(image.crop((left, top, left + CROP, top + CROP)))


class _Linear:
    """A linear layer, in int8 with one scale a row where the CPU has instructions for it."""

    def __init__(self, weight: Tensor, bias: Tensor, int8: bool) -> None:
        self._bias = bias
        self._scale = weight.abs().amax(dim=1).clamp_min(1e-12) / 127 if int8 else None
        self._weight = weight if self._scale is None else (weight / self._scale[:, None]).round().to(torch.int8)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._scale is None:
            return functional.linear(rows, self._weight, self._bias)
        step = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-6) / 127
        product = torch._int_mm((rows / step).round_().to(torch.int8), self._weight.t())
        return torch.addcmul(self._bias, product.float().mul_(step), self._scale)


class _Block:
    def __init__(self, weights: dict[str, Tensor], int8: bool) -> None:
        def pair(name: str) -> tuple[Tensor, Tensor]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def scaled(name: str, layer_scale: str) -> _Linear:
            gain, (weight, bias) = weights[f"{layer_scale}.lambda1"], pair(name)
            return _Linear(weight * gain[:, None], bias * gain, int8)

        def after_norm(norm: str, *names: str) -> _Linear:
            # With the norm's uneven gains moved into the weights, activations round to int8 far better.
            gain, shift = pair(norm)
            weight, bias = (torch.cat(parts) for parts in zip(*map(pair, names), strict=True))
            return _Linear(weight * gain, bias + weight @ shift, int8)

        self._attend = after_norm("norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value")))
        self._mix = scaled("attention.output.dense", "layer_scale1")
        self._widen = after_norm("norm2", "mlp.fc1")
        self._narrow = scaled("mlp.fc2", "layer_scale2")

    def __call__(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        projected = self._attend(functional.layer_norm(tokens, (_WIDTH,), eps=1e-6))
        query, key, value = projected.view(1, len(tokens), 3, _HEADS, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = self._mix(attended.transpose(1, 2).reshape(-1, _WIDTH)).add_(tokens)
        hidden = functional.gelu(self._widen(functional.layer_norm(tokens, (_WIDTH,), eps=1e-6)))
        return self._narrow(hidden).add_(tokens), hidden


class Backbone:
    def __init__(self, device: torch.device, int8: bool | None = None) -> None:
        if int8 is None:
            int8 = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
        weights = safetensors.torch.load_file(DOWNLOADS[BACKBONE].require())
        positions = weights["embeddings.position_embeddings"][0]
        grid = positions[1:].t().reshape(1, _WIDTH, 37, 37)
        grid = functional.interpolate(grid, size=CROP // _PATCH, mode="bicubic")
        self._positions = grid.flatten(2)[0].t().contiguous().to(device)
        self._class_token = (weights["embeddings.cls_token"][0] + positions[:1]).to(device)
        self._embed = [
            weights[f"embeddings.patch_embeddings.projection.{part}"].to(device) for part in ("weight", "bias")
        ]
        self._mean, self._deviation = (255 * torch.tensor(values, device=device) for values in (_MEAN, _DEVIATION))
        self._blocks = [
            _Block(
                {
                    name.removeprefix(prefix): value.to(device)
                    for name, value in weights.items()
                    if name.startswith(prefix)
                },
                int8,
            )
            for prefix in (f"encoder.layer.{number}." for number in range(BLOCKS))
        ]
        self._device = device

    @torch.inference_mode()
    def features(self, view: np.ndarray) -> Tensor:
        """For each block that is read: the class token, the mean token and the mean of the MLP's hidden units."""
        pixels = ((to_device(view, self._device) - self._mean) / self._deviation).permute(2, 0, 1)[None]
        patches = functional.conv2d(pixels, self._embed[0], self._embed[1], _PATCH).flatten(2)[0].t()
        tokens = torch.cat([self._class_token, patches + self._positions])
        pooled = []
        for number, block in enumerate(self._blocks):
            tokens, hidden = block(tokens)
            if number >= FIRST_READ_BLOCK:
                pooled += [tokens[0], tokens[1:].mean(dim=0), hidden[1:].mean(dim=0)]
        return torch.cat(pooled)
