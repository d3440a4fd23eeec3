"""Scores a picture with a linear head on the frozen backbone's features."""

import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.features import CONTENT, Backbone
from ganscope.engines.backbone.view import backbone_view
from ganscope.engines.devices import to_device
from ganscope.engines.finding import MIN_SIDE, Finding, too_flat, too_small
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model

_MOST_DEVIATIONS = 6
_MOST_FLAT = 0.4


def standardise(features: Tensor, mean: Tensor, deviation: Tensor) -> Tensor:
    """Clipped, so that one unit that training never saw excited cannot decide a verdict."""
    return (features.float() - mean).div_(deviation).clamp_(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


class BackboneDetector:
    def __init__(self, backbone: Backbone, head: Arrays, device: torch.device) -> None:
        self._backbone = backbone
        self._mean, self._deviation, self._weights = (
            to_device(head[name], device) for name in ("mean", "deviation", "weights")
        )
        self._bias = float(np.squeeze(head["bias"]))
        self._artwork, self._artwork_from = to_device(head["artwork"], device), float(head["artwork_from"])

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "BackboneDetector":
        return cls(Backbone(device), model.arrays("head."), device)

    @torch.inference_mode()
    def examine(self, picture: Picture) -> Finding:
        if min(picture.image.size) < MIN_SIDE:
            return too_small(MIN_SIDE)
        if not picture.tiles.corners:
            return too_flat()
        view = backbone_view(picture)
        if _flat_share(view) > _MOST_FLAT:
            return Finding(None, "The picture looks drawn or mostly blank, and this engine knows only photos.")
        features = standardise(self._backbone.features(view), self._mean, self._deviation)
        if float(features[CONTENT] @ self._artwork) > self._artwork_from:
            return Finding(None, "The picture looks painted or drawn, and this engine knows only photos.")
        # A linear head grows surer the further a picture lies from its training, just where it knows least.
        strangeness = max(1.0, float(features.square().mean()))
        logit = (float(features @ self._weights) + self._bias) / strangeness
        return Finding(logit, "The centre of a 256 px copy was scored.")


def _flat_share(view: np.ndarray) -> float:
    """The share of pixels that equal their neighbours. Logos and diagrams look generated to the head."""
    green = view[..., 1]
    return float(((green[1:, 1:] == green[1:, :-1]) & (green[1:, 1:] == green[:-1, 1:])).mean())
