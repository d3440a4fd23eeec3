"""Resumable training steps."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.optim import Optimizer

from ganscope.engines.devices import has_native_bfloat16
from ganscope.engines.files import write_whole

SAVE_EVERY_SECONDS = 15.0


def resumable_steps(path: Path, network: nn.Module, optimizers: Sequence[Optimizer], steps: int) -> Iterator[int]:
    """The steps that are left, after restoring the state that `path` holds. It is saved there as they pass."""
    first = _restore(path, network, optimizers) if path.exists() else 0
    saved_at = time.monotonic()
    for step in range(first, steps):
        yield step
        if step == steps - 1 or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            _save(path, network, optimizers, step + 1)
            saved_at = time.monotonic()


def step_random(seed: int, step: int) -> np.random.Generator:
    """Randomness that depends on the step alone, so that a resumed run equals an unbroken one."""
    return np.random.default_rng([seed, step])


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_native_bfloat16(device))


def _save(path: Path, network: nn.Module, optimizers: Sequence[Optimizer], step: int) -> None:
    tensors = {"step": torch.tensor(step)} | {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in state.items()}
    write_whole(path, safetensors.torch.save({name: value.cpu().contiguous() for name, value in tensors.items()}))


def _restore(path: Path, network: nn.Module, optimizers: Sequence[Optimizer]) -> int:
    tensors = safetensors.torch.load(path.read_bytes())
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    for number, optimizer in enumerate(optimizers):
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in tensors.items():
            if key.startswith(f"{number}/"):
                _, index, name = key.split("/")
                parameter = optimizer.param_groups[0]["params"][int(index)]
                # Fused optimisers walk raw memory, so state must lie in its parameter's (channels-last) order.
                laid_out = torch.empty_like(parameter).copy_(value) if value.dim() else value
                state.setdefault(int(index), {})[name] = laid_out
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(tensors["step"])
