"""An RBF support vector machine, evaluated in torch from its stored arrays."""

import numpy as np
import torch

from ganscope.engines.devices import to_device
from ganscope.engines.models.file import Arrays


class RbfSvm:
    def __init__(self, arrays: Arrays, device: torch.device) -> None:
        self._device = device
        self._mean, self._deviation, self._whitening, self._support, self._weights = (
            to_device(arrays[name], device) for name in ("mean", "deviation", "whitening", "support", "weights")
        )
        self._gamma, self._intercept = float(arrays["gamma"]), float(arrays["intercept"])
        self._support_norms = self._support.square().sum(dim=1)

    def decide(self, features: np.ndarray) -> np.ndarray:
        """scikit-learn's `decision_function` of the rows, standardised and whitened."""
        rows = (to_device(features.astype(np.float32), self._device) - self._mean) / self._deviation @ self._whitening
        distances = rows.square().sum(dim=1, keepdim=True) + self._support_norms - 2 * rows @ self._support.T
        return (torch.exp(-self._gamma * distances) @ self._weights).cpu().numpy() + self._intercept
