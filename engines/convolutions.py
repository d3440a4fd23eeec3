"""Stacks of small convolutions: as they train, and as they run fastest."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from ganscope.engines.devices import has_native_bfloat16
from ganscope.engines.fast_paths import works

_PADDING = 1
_SHAPES_KEPT = 32


def layer(inputs: int, outputs: int, stride: int, kernel: int = 3) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, _PADDING, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


class Stack(nn.Sequential):
    """Made of `layer`s and nothing else."""

    def forward(self, planes: Tensor) -> Tensor:
        return super().forward(planes.contiguous(memory_format=torch.channels_last))


class _FusedStack(nn.Module):
    """A stack whose layers are one oneDNN call each, in bfloat16 where the processor has it.

    These are the operators that `torch.compile` emits, without its need for a C++ compiler.
    """

    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self._convolutions = [module for module in stack if isinstance(module, nn.Conv2d)]
        self._dtype = torch.bfloat16 if has_native_bfloat16(torch.device("cpu")) else torch.float32
        self._packed = lru_cache(_SHAPES_KEPT)(self._pack)

    def forward(self, planes: Tensor) -> Tensor:
        planes = planes.to(self._dtype).contiguous(memory_format=torch.channels_last)
        for arguments in self._packed(planes.shape):
            planes = torch.ops.mkldnn._convolution_pointwise.default(planes, *arguments, "relu", [], "")
        return planes.float()

    def _pack(self, shape: Sequence[int]) -> list[tuple[object, ...]]:
        """The best layout of the weights depends on the input's shape, and any other is converted on every call."""
        packed: list[tuple[object, ...]] = []
        for one in self._convolutions:
            geometry = (one.padding, one.stride, one.dilation, one.groups)
            weight = torch.ops.mkldnn._reorder_convolution_weight(one.weight.detach().to(self._dtype), *geometry, shape)
            packed.append((weight, one.bias, *geometry))
            sides = ((side + 2 * _PADDING - one.kernel_size[0]) // one.stride[0] + 1 for side in shape[2:])
            shape = (shape[0], one.out_channels, *sides)
        return packed


def for_inference(network: nn.Module, device: torch.device) -> nn.Module:
    """The same network, changed in place, which can no longer train."""
    network = _fold_batch_norm(network.eval()).to(device)
    if device.type == "cpu" and _fusing_works():
        for name, stack in list(network.named_modules()):
            if isinstance(stack, Stack):
                network.set_submodule(name, _FusedStack(stack))
    return network


@cache
def _fusing_works() -> bool:
    def trial() -> bool:
        with torch.random.fork_rng(devices=[]):
            stack, planes = Stack(*layer(3, 8, 2)).eval(), torch.randn(1, 3, 16, 16)
        _fold_batch_norm(stack)
        return torch.allclose(_FusedStack(stack)(planes), stack(planes), atol=0.05)

    return works(trial)


def _fold_batch_norm(network: nn.Module) -> nn.Module:
    for stack in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for index, (first, second) in list(enumerate(pairwise(stack))):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                stack[index] = fuse_conv_bn_eval(first, second)
                stack[index + 1] = nn.Identity()
    return network
