"""Scores the geometry of every face."""

import numpy as np
import torch

from ganscope.engines.finding import Finding
from ganscope.engines.landmarks.alignment import align, mirror
from ganscope.engines.landmarks.faces import FaceReader
from ganscope.engines.landmarks.finder import smallest_face
from ganscope.engines.landmarks.svm import RbfSvm
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Model
from ganscope.engines.problems import NotInstalled


def face_features(points: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """136 aligned coordinates for each face, then for each face's mirror image."""
    return align(np.concatenate([points, mirror(points, 0)]), standard).reshape(-1, 136)


class LandmarkDetector:
    """Scores in the finding are raw logits; the verdict calibrates them."""

    def __init__(self, reader: FaceReader, svm: RbfSvm, standard: np.ndarray) -> None:
        self._reader = reader
        self._svm = svm
        self._standard = standard

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "LandmarkDetector":
        # Locators disagree on where points lie, so the card chooses the locator and nothing else can.
        reader = FaceReader(model.card.locator, device)
        return cls(reader, RbfSvm(model.arrays("svm."), device), model.arrays("reference.")["standard"])

    def examine(self, picture: Picture) -> Finding:
        try:
            faces = self._reader.faces(picture)
        except NotInstalled as damaged:
            return Finding(None, str(damaged))
        if not faces:
            return Finding(None, f"No frontal face of {smallest_face(picture)} px or more was found.")
        notes = [
            f"Face {number} was not scored: it is {face.unscored_because}."
            for number, face in enumerate(faces, 1)
            if face.unscored_because
        ]
        if any(face.stylegan_eye_position for face in faces):
            notes.append(
                "The eyes sit where StyleGAN always puts them. Aligned real photos share this, so it is not scored."
            )
        fit = [face for face in faces if face.unscored_because is None]
        if not fit:
            return Finding(None, "No face could be scored.", notes, faces=faces)
        features = face_features(np.array([face.landmarks for face in fit]), self._standard)
        logits = self._svm.decide(features).reshape(2, -1).mean(axis=0)
        for face, logit in zip(fit, logits.tolist(), strict=True):
            face.score = logit
        # The mean, unlike a maximum, gives a crowd no more chances of a false alarm.
        return Finding(float(logits.mean()), f"{len(fit)} face{'s' * (len(fit) > 1)} scored.", notes, faces=faces)
