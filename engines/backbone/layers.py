"""A transformer's linear layers, in the narrowest numbers that the processor has and that keep the features."""

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.devices import has_native_bfloat16
from ganscope.engines.fast_paths import cpu_has, works

_EPSILON = 1e-6
# A normalised row has unit variance, and 8 bits span this many standard deviations to either side.
_STEP, _ZERO = 4.2 / 127, 128
# Hadamard's rotation of 32 channels.
_SPREAD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * 5)
Layer = Callable[[Tensor], Tensor]


class Precision(NamedTuple):
    dtype: torch.dtype = torch.float32
    packed: bool = False
    int8: bool = False


@cache
def fastest_precision() -> Precision:
    dtype = torch.bfloat16 if has_native_bfloat16(torch.device("cpu")) else torch.float32
    # Torch leaves float32 to MKL, which is half as fast as oneDNN on AMD's processors.
    packed = cpu_has("avx2") and _keeps_answers(Precision(dtype, packed=True))
    return Precision(dtype, packed, cpu_has("avx2") and _keeps_answers(Precision(dtype, int8=True)))


def has_vnni() -> bool:
    return cpu_has("avx512_vnni") or cpu_has("avx_vnni")


def _keeps_answers(precision: Precision) -> bool:
    def trial() -> bool:
        weight, rows = torch.randn(2, 64, 64, generator=torch.Generator().manual_seed(0))
        layers = (partial(normed_linear, gelu=True), writing_linear)
        fast, plain = (
            torch.stack([make(weight, rows[0], one, 64)(rows) for make in layers]) for one in (precision, Precision())
        )
        return bool((fast - plain).norm() < 0.03 * plain.norm())

    return works(trial)


def linear(weight: Tensor, bias: Tensor, precision: Precision, rows: int) -> Layer:
    dtype = precision.dtype
    weight, bias = weight.to(dtype), bias.to(dtype)
    if not precision.packed:
        return lambda inputs: functional.linear(inputs.to(dtype), weight, bias)
    weight = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise.default(inputs.to(dtype), weight, bias, "none", [], "")


def normed_linear(weight: Tensor, bias: Tensor, precision: Precision, rows: int, gelu: bool = False) -> Layer:
    """A layer norm without gain or shift, a linear layer, and perhaps a GELU."""
    if precision.int8:
        return _int8_normed_linear(weight, bias, precision, rows, gelu)
    project = linear(weight, bias, precision, rows)

    def layer(inputs: Tensor) -> Tensor:
        outputs = project(functional.layer_norm(inputs, inputs.shape[1:], eps=_EPSILON))
        return functional.gelu(outputs) if gelu else outputs

    return layer


def writing_linear(weight: Tensor, bias: Tensor, precision: Precision, rows: int) -> Layer:
    """For rows of any scale. Bringing those to 8 bits costs more than it saves where the processor has bfloat16."""
    if not precision.int8 or precision.dtype != torch.float32:
        return linear(weight, bias, precision, rows)
    multiply = _int8_product(_spread(weight), None, 1.0, precision, rows)

    def layer(inputs: Tensor) -> Tensor:
        inputs = _spread(inputs)
        steps = torch.maximum(inputs.amax(dim=1, keepdim=True), -inputs.amin(dim=1, keepdim=True)).add_(1e-12) / 127
        return torch.addcmul(bias, multiply(inputs.div_(steps).add_(_ZERO + 0.5)), steps)

    return layer


def _spread(rows: Tensor) -> Tensor:
    """A few channels are far larger than the rest. Shared with their neighbours, they fit 8 bits."""
    return (rows.reshape(-1, len(_SPREAD)) @ _SPREAD).view(rows.shape)


def _int8_normed_linear(weight: Tensor, bias: Tensor, precision: Precision, rows: int, gelu: bool) -> Layer:
    """For rows in which no channel stands out."""
    multiply, width = _int8_product(weight, bias, _STEP, precision, rows, gelu), weight.shape[1:]
    # The norm's own gain and shift put its result on the 8-bit scale.
    to_levels = torch.full(width, 1 / _STEP), torch.full(width, _ZERO + 0.5)
    return lambda inputs: multiply(functional.layer_norm(inputs, width, *to_levels, _EPSILON).clamp_(0, 255))


def _int8_product(
    weight: Tensor, bias: Tensor | None, step: float, precision: Precision, rows: int, gelu: bool = False
) -> Layer:
    """Of levels from 0 to 255, which it truncates: a half that was added to them makes that round."""
    outputs, inputs = weight.shape
    scales = _largest_weights(weight).clamp_min(1e-12) / 127
    packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round().to(torch.int8), [rows, inputs])
    ending: tuple[object, ...] = ("gelu", [], "none") if gelu else ("none", [], "")
    arguments = (step, _ZERO, packed, scales, torch.zeros(outputs, dtype=torch.long), bias, 1.0, 0, precision.dtype)

    def multiply(levels: Tensor) -> Tensor:
        # Numpy's cast is over twice as fast as torch's.
        cast = torch.from_numpy(levels.numpy().astype(np.uint8))
        return torch.ops.onednn.qlinear_pointwise.default(cast, *arguments, *ending)

    return multiply


def _largest_weights(weight: Tensor) -> Tensor:
    """For each output. Without VNNI, each pair of products is summed in 16 bits, so a pair's weights count together."""
    if has_vnni():
        return weight.abs().amax(dim=1)
    pairs = weight.view(len(weight), -1, 2)
    return torch.maximum(pairs.relu().sum(dim=2), (-pairs).relu().sum(dim=2)).amax(dim=1)
