"""How well scores and verdicts tell generated images from real ones."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_curve

from ganscope.engines.intervals import wilson_interval
from ganscope.trainers.evaluation.results import Estimate

_CALIBRATION_BINS = 10


def share(flags: np.ndarray) -> Estimate | None:
    """With Wilson's interval."""
    if not len(flags):
        return None
    return Estimate(float(flags.mean()), *wilson_interval(int(flags.sum()), len(flags)))


def auroc(real: np.ndarray, fake: np.ndarray) -> Estimate | None:
    """With DeLong's interval."""
    if min(len(real), len(fake)) < 2:
        return None
    ranks = rankdata(np.concatenate([real, fake]))
    above = 1 - (ranks[: len(real)] - rankdata(real)) / len(fake)
    below = (ranks[len(real) :] - rankdata(fake)) / len(real)
    area, variance = float(below.mean()), float(above.var(ddof=1) / len(real) + below.var(ddof=1) / len(fake))
    if area in (0, 1):
        # DeLong's variance is zero here. As many pairs as the smaller class has pictures are independent.
        pairs = min(len(real), len(fake))
        return Estimate(area, *wilson_interval(round(area * pairs), pairs))
    margin = 1.96 * variance**0.5
    return Estimate(area, max(0.0, area - margin), min(1.0, area + margin))


def average_precision(real: np.ndarray, fake: np.ndarray) -> float:
    return float(average_precision_score(*_labelled(real, fake)))


def detections_at(real: np.ndarray, fake: np.ndarray, false_alarms: float = 0.01) -> Estimate | None:
    return share(fake > np.sort(real)[len(real) - 1 - int(false_alarms * len(real))])


def calibration_error(real: np.ndarray, fake: np.ndarray) -> float:
    """The mean gap between a score and the share of fakes that get it, at even prior odds."""
    labels, scores = _labelled(real, fake)
    weights = np.where(labels, 0.5 / len(fake), 0.5 / len(real))
    bins = np.minimum(scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights * (labels - scores))).sum())


def roc(real: np.ndarray, fake: np.ndarray) -> tuple[list[float], list[float]]:
    false_alarms, detections, _ = roc_curve(*_labelled(real, fake))
    return false_alarms.round(5).tolist(), detections.round(5).tolist()


def _labelled(real: np.ndarray, fake: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat([0, 1], [len(real), len(fake)]), np.concatenate([real, fake])
