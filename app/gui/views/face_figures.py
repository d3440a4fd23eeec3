"""The sums behind the face views."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.record import Box, Face, Record

_BINS = 25


@dataclass(frozen=True)
class ScoreSpread:
    """The scores of the faces that a model held back."""

    real: np.ndarray
    generated: np.ndarray
    edges = np.linspace(0, 1, _BINS + 1)

    @property
    def shares(self) -> list[np.ndarray]:
        """Of the real faces in each bin, and of the generated ones."""
        return [np.histogram(scores, self.edges)[0] / max(len(scores), 1) for scores in (self.real, self.generated)]

    def standing_of(self, score: float) -> str:
        real, generated = (_percent(float(np.mean(scores >= score))) for scores in (self.real, self.generated))
        return f"which {real} of real faces and {generated} of generated ones reach"


def spread_outlines(reference: FaceReference) -> np.ndarray:
    """x and y of an ellipse of one standard deviation around each point, broken by NaN."""
    angles = np.append(np.linspace(0, 2 * np.pi, 20), np.nan)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return (reference.real_mean[:, None] + reference.real_spread[:, None] * circle).reshape(-1, 2).T


def lies_within(face: Face, box: Box) -> bool:
    x, y = np.mean(face.landmarks, axis=0)
    return bool(box[0] <= x <= box[2] and box[1] <= y <= box[3])


def placed_faces(records: Iterable[Record]) -> tuple[np.ndarray, int]:
    """Each picture's largest face as shares of the picture's sides, and how many have their eyes where StyleGAN puts them."""
    faces = [(max(record.faces, key=_width), record) for record in records if record.faces]
    points = [np.array(face.landmarks) / (record.width or 1, record.height or 1) for face, record in faces]
    return np.reshape(points, (-1, 68, 2)), sum(face.stylegan_eye_position for face, _ in faces)


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _width(face: Face) -> float:
    return float(np.ptp(np.array(face.landmarks)[:, 0]))
