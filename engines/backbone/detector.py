"""Scores a picture with heads on the frozen backbone's features."""

import torch

from ganscope.engines.backbone.single_view import SingleViewDetector
from ganscope.engines.finding import Engine
from ganscope.engines.models.file import Model


def load(model: Model, device: torch.device) -> Engine:
    return SingleViewDetector(model.arrays("head."), device)
