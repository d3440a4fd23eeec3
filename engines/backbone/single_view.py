"""Backbone models of format 1: one linear head on one view, which abstains on what is not a photo."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.layers import fastest_precision, has_vnni
from ganscope.engines.backbone.views import whole_view
from ganscope.engines.devices import to_device
from ganscope.engines.finding import Finding, unfit_for_textures
from ganscope.engines.heads import standardise
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import SMALL_BACKBONE
from ganscope.engines.models.file import Arrays
from ganscope.engines.record import RegionKind

_READING = Reading(SMALL_BACKBONE, 4, 8)
_LAST_CLASS_TOKEN = slice(-6 * 384, -5 * 384)
_MOST_FLAT = 0.4


class SingleViewDetector:
    def __init__(self, head: Arrays, device: torch.device) -> None:
        self._head, self._device = {name: to_device(array, device) for name, array in head.items()}, device

    def prepare(self, picture: Picture, region: RegionKind | None) -> np.ndarray | Finding:
        if abstention := unfit_for_textures(picture):
            return abstention
        view = whole_view(picture)
        green = view[..., 1]
        if ((green[1:, 1:] == green[1:, :-1]) & (green[1:, 1:] == green[:-1, 1:])).mean() > _MOST_FLAT:
            return Finding("The picture looks drawn or mostly blank, and this model knows only photos.")
        return view

    def score(self, batch: Sequence[np.ndarray]) -> list[Finding]:
        features = standardise(self._backbone.features(np.stack(batch)), self._head["mean"], self._head["deviation"])
        return list(map(self._finding, features))

    @cached_property
    def _backbone(self) -> Backbone:
        # These models were only ever run in int8 on processors with VNNI.
        fastest = fastest_precision()
        return Backbone(_READING, self._device, fastest._replace(int8=fastest.int8 and has_vnni()))

    def _finding(self, features: Tensor) -> Finding:
        head = self._head
        if features[_LAST_CLASS_TOKEN] @ head["artwork"] > head["artwork_from"]:
            return Finding("The picture looks painted or drawn, and this model knows only photos.")
        # A linear head grows surer the further a picture lies from its training, just where it knows least.
        logit = (features @ head["weights"] + head["bias"]) / features.square().mean().clamp_min(1)
        return Finding("The centre of a 256 px copy was scored.", {"backbone": float(logit)})
