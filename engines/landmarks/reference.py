"""What real and generated faces look like once aligned, for showing a face among them."""

from dataclasses import dataclass

import numpy as np

from ganscope.engines.landmarks.alignment import align
from ganscope.engines.models.file import Model
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.record import REGIMES
from ganscope.engines.verdict.calibration import log_ratio_of

UNUSUAL = 2.5
_BINS = np.linspace(-0.25, 1.25, 301)


@dataclass
class FaceReference:
    standard: np.ndarray
    real_mean: np.ndarray
    real_spread: np.ndarray
    real_density: np.ndarray  # axis, bin
    fake_density: np.ndarray

    @classmethod
    def of(cls, model: Model) -> "FaceReference":
        return cls(**model.arrays("reference."))

    @classmethod
    def measure(cls, standard: np.ndarray, real: np.ndarray, fake: np.ndarray) -> "FaceReference":
        def density(faces: np.ndarray) -> np.ndarray:
            return np.stack([np.histogram(faces[..., axis], _BINS, density=True)[0] for axis in (0, 1)])

        return cls(standard, real.mean(axis=0), real.std(axis=0), density(real), density(fake))

    @property
    def bin_centres(self) -> np.ndarray:
        return (_BINS[1:] + _BINS[:-1]) / 2

    def compare(self, landmarks: list[tuple[float, float]]) -> tuple[np.ndarray, np.ndarray]:
        """The aligned points, and which of them lie over 2.5 standard deviations from real faces' on either axis."""
        aligned = align(np.array(landmarks), self.standard)
        return aligned, (np.abs(aligned - self.real_mean) > UNUSUAL * self.real_spread).any(axis=1)


def face_scores(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the real and of the generated faces that the model held back, each sorted."""
    rows = HeldBack.of(model)
    ratios = np.full(len(rows.key), np.nan)
    for rule in model.card.calibration:
        chosen = rows.regime == REGIMES.index(rule.regime)
        ratios[chosen] = log_ratio_of(rule, rows.rows(chosen).logits)
    scores, scored = 0.5 + 0.5 * np.tanh(ratios / 2), ~np.isnan(ratios)
    return np.sort(scores[scored & ~rows.fake]), np.sort(scores[scored & rows.fake])
