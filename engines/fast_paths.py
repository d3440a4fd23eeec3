"""Torch's private CPU operators are faster than its public ones, and any release may drop or change them."""

from collections.abc import Callable

import torch


def works(trial: Callable[[], bool]) -> bool:
    """Whether a fast path runs and gives the plain path's answer. One that does not costs speed and nothing else."""
    try:
        with torch.inference_mode():
            return trial()
    except (AttributeError, RuntimeError, TypeError, NotImplementedError):
        return False


def cpu_has(feature: str) -> bool:
    return works(lambda: bool(torch.cpu.get_capabilities().get(feature)))
