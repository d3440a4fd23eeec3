"""Weights under which a picture's source, subject or encoding says nothing about its label."""

import numpy as np

_MOST_REWEIGHTING = 5.0


def source_weights(source: np.ndarray, fake: np.ndarray, key: np.ndarray) -> np.ndarray:
    """A picture's rows share its weight, and a source of n pictures weighs √n, so that no large one drowns the rest."""
    _, picture, rows_of_picture = np.unique(key, return_inverse=True, return_counts=True)
    shares = 1 / rows_of_picture[picture]
    labelled_source = source.astype(int) * 2 + fake
    return shares / np.sqrt(np.bincount(labelled_source, shares)[labelled_source])


def balancing_weights(fake: np.ndarray, strata: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Weights under which both classes have the same total and, within a bound, the same spread over the strata."""
    weights = np.ones(len(fake)) if weights is None else weights.astype(float)
    _, strata = np.unique(strata, return_inverse=True)
    shares = [np.bincount(strata, weights * (fake == label)) / weights[fake == label].sum() for label in (False, True)]
    common = np.sqrt(shares[0] * shares[1])
    for label, share in zip((False, True), shares, strict=True):
        members = fake == label
        factor = common / np.maximum(share, 1e-12)
        weights[members] *= factor.clip(1 / _MOST_REWEIGHTING**2, _MOST_REWEIGHTING)[strata[members]]
        weights[members] /= 2 * weights[members].sum()
    return weights
