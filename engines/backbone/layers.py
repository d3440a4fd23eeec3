"""A transformer's linear layers, in the narrowest numbers that the hardware has and that keep the features."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.devices import has_native_bfloat16

_EPSILON = 1e-6
# A normalised row has unit variance, and 8 bits span this many standard deviations to either side.
_STEP, _ZERO = 4.2 / 127, 128


class Precision(NamedTuple):
    dtype: torch.dtype = torch.float32
    int8: bool = False

    @classmethod
    def fastest(cls, device: torch.device) -> "Precision":
        if device.type != "cpu":
            return cls()
        has = torch.cpu.get_capabilities().get
        dtype = torch.bfloat16 if has_native_bfloat16(device) else torch.float32
        return cls(dtype, bool(has("avx512_vnni") or has("avx_vnni")))


class Linear:
    def __init__(self, weight: Tensor, bias: Tensor, precision: Precision, rows: int) -> None:
        self._dtype = precision.dtype
        self._weight, self._bias = weight.to(self._dtype), bias.to(self._dtype)
        # Torch leaves float32 to MKL, which is half as fast as oneDNN on AMD's processors.
        if weight.is_cpu and torch.cpu.get_capabilities().get("avx2"):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, rows)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise.default(
                rows.to(self._dtype), self._weight, self._bias, "none", [], ""
            )
        return functional.linear(rows.to(self._dtype), self._weight, self._bias)


class NormedLinear:
    """A layer norm without gain or shift, a linear layer, and perhaps a GELU."""

    def __init__(self, weight: Tensor, bias: Tensor, precision: Precision, rows: int, gelu: bool = False) -> None:
        self._linear, self._gelu = Linear(weight, bias, precision, rows), gelu

    def __call__(self, rows: Tensor) -> Tensor:
        result = self._linear(functional.layer_norm(rows, rows.shape[1:], eps=_EPSILON))
        return functional.gelu(result) if self._gelu else result


class Int8NormedLinear:
    """The same in 8 bits, for rows in which no channel stands out."""

    def __init__(self, weight: Tensor, bias: Tensor, precision: Precision, rows: int, gelu: bool = False) -> None:
        outputs, inputs = weight.shape
        scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 127
        packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round().to(torch.int8), [rows, inputs])
        ending: tuple[object, ...] = ("gelu", [], "none") if gelu else ("none", [], "")
        zeros = torch.zeros(outputs, dtype=torch.long)
        self._arguments = (_STEP, _ZERO, packed, scales, zeros, bias, 1.0, 0, precision.dtype, *ending)
        # The norm's own gain and shift put its result on the 8-bit scale; the half makes truncating round.
        self._to_levels = torch.full([inputs], 1 / _STEP), torch.full([inputs], _ZERO + 0.5)

    def __call__(self, rows: Tensor) -> Tensor:
        levels = functional.layer_norm(rows, rows.shape[1:], *self._to_levels, _EPSILON).clamp_(0, 255)
        # By way of 32 bits, since only those casts are vectorised.
        return torch.ops.onednn.qlinear_pointwise.default(levels.int().byte(), *self._arguments)
