"""Choosing a torch device and moving batches through it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ganscope.engines.fast_paths import cpu_has
from ganscope.engines.models.file import Arrays
from ganscope.engines.problems import Problem


def choose_device(name: str) -> torch.device:
    available: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if name == "auto":
        name = next(kind for kind, is_available in available.items() if is_available())
    elif not available[name]():
        raise Problem(f"This machine has no {name.upper()} device. Choose auto or cpu.")
    if name == "cuda":
        # TF32 keeps 10 bits of mantissa, which would move scores away from the CPU's.
        torch.backends.cudnn.allow_tf32 = False
    return torch.device(name)


def device_name(device: torch.device) -> str:
    return f"CUDA ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type.upper()


def has_native_bfloat16(device: torch.device) -> bool:
    """Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and cpu_has("avx512_bf16")


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(np.require(array, requirements="W"))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def in_batches(function: Callable[[np.ndarray], np.ndarray], items: np.ndarray, size: int) -> np.ndarray:
    """Apply `function` to `items` in batches, halving the batch whenever the GPU runs out of memory."""
    results, done = [], 0
    while done < len(items):
        try:
            results.append(function(items[done : done + size]))
            done += size
        except torch.OutOfMemoryError:
            if size == 1:
                raise Problem("The GPU has too little free memory for a single tile. Use the CPU.") from None
            size = (min(size, len(items)) + 1) // 2
    return np.concatenate(results)


def weights_of(network: nn.Module) -> Arrays:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, arrays: Arrays) -> None:
    try:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise Problem("The model's weights do not fit the network that its card names.") from error
