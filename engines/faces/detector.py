"""Scores a face with a linear head on frozen DINOv2."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np
import torch

from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.devices import to_device
from ganscope.engines.faces.view import FaceView, face_view
from ganscope.engines.finding import Finding
from ganscope.engines.heads import standardise
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import BASE_BACKBONE
from ganscope.engines.models.file import Arrays, Model
from ganscope.engines.record import RegionKind


class FaceDesign(msgspec.Struct, frozen=True):
    """Faces are told apart a block later than textures are."""

    kinds: tuple[str, ...] = ()
    reading: Reading = Reading(BASE_BACKBONE, 6, 9)


class FaceTextureDetector:
    def __init__(self, design: FaceDesign, head: Arrays, device: torch.device) -> None:
        self._design, self._arrays, self._device = design, head, device

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "FaceTextureDetector":
        return cls(msgspec.convert(model.card.preprocessing, FaceDesign), model.arrays("head."), device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> FaceView | Finding:
        return face_view(picture, region)

    def score(self, batch: Sequence[FaceView]) -> list[Finding]:
        head, features = self._head, self._backbone.features(np.stack([view.pixels for view in batch]))
        logits = (standardise(features, head["mean"], head["deviation"]) @ head["weights"] + head["bias"]).tolist()
        signals = [f"faces.{kind}" for kind in self._design.kinds]
        return [
            Finding(f"A square of {view.side} px around the face was read.", dict(zip(signals, row, strict=True)))
            for view, row in zip(batch, logits, strict=True)
        ]

    @cached_property
    def _backbone(self) -> Backbone:
        return Backbone(self._design.reading, self._device)

    @cached_property
    def _head(self) -> dict[str, torch.Tensor]:
        return {name: to_device(array, self._device).float() for name, array in self._arrays.items()}
