"""Scores the geometry of every face."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from ganscope.engines.finding import FaceLogit, Finding
from ganscope.engines.landmarks.alignment import align, mirror
from ganscope.engines.landmarks.faces import face_reader
from ganscope.engines.landmarks.finder import smallest_face
from ganscope.engines.landmarks.svm import RbfSvm
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import Face, RegionKind


def face_features(points: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """136 aligned coordinates for each face, then for each face's mirror image."""
    return align(np.concatenate([points, mirror(points, 0)]), standard).reshape(-1, 136)


class LandmarkDetector:
    def __init__(self, locator: str | None, any_way_up: bool, arrays: Arrays, device: torch.device) -> None:
        self._locator, self._any_way_up, self._arrays, self._device = locator, any_way_up, arrays, device

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "LandmarkDetector":
        # Locators disagree on where points lie, so the card chooses the locator and nothing else can.
        return cls(model.card.locator, model.card.orientation == "standard", model.arrays(), device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> list[Face] | Finding:
        faces = face_reader(self._locator).faces(picture, self._any_way_up)
        if region == "face":
            faces = faces[:1]
        if not faces:
            return Finding(f"No frontal face of {smallest_face(picture)} px or more was found.")
        if all(face.unscored_because for face in faces):
            return Finding("No face could be scored.", faces=tuple(FaceLogit(face, None) for face in faces))
        return faces

    def score(self, batch: Sequence[list[Face]]) -> list[Finding]:
        return list(map(self._finding, batch))

    @cached_property
    def _svm(self) -> RbfSvm:
        return RbfSvm(unprefixed("svm.", self._arrays), self._device)

    def _finding(self, faces: list[Face]) -> Finding:
        points = np.array([face.landmarks for face in faces if face.unscored_because is None])
        logits = self._svm.decide(face_features(points, self._arrays["reference.standard"])).reshape(2, -1).mean(axis=0)
        in_turn = iter(logits.tolist())
        scored = tuple(FaceLogit(face, None if face.unscored_because else next(in_turn)) for face in faces)
        counted = "1 face" if len(points) == 1 else f"{len(points)} faces"
        # The mean, unlike a maximum, gives a crowd no more chances of a false alarm.
        return Finding(f"{counted} scored.", {"landmarks": float(logits.mean())}, faces=scored)
