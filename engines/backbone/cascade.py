"""Joining the views' logits, and the two networks' answers. Scanning and training both do it here."""

from collections.abc import Iterable

import numpy as np

# The second network's answer fades in over this much of a logit, so that rounding cannot make a score jump.
_FADE = 0.5


def join_name(stage: str, views: Iterable[str]) -> str:
    """Pictures with the same views are joined alike, so their number says nothing."""
    return f"join.{stage}.{'+'.join(views)}"


def joined(logits: np.ndarray, join: np.ndarray) -> np.ndarray:
    """Log likelihood ratios by kind. `logits` ends in (head, kind); `join` has a row a head, and then the biases."""
    return (logits * join[:-1]).sum(axis=-2) + join[-1]


def blended(first: np.ndarray, second: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """Each row's log ratios, from those after the first network and after both."""
    return first + undecidedness(first, decided)[..., None] * (second - first)


def undecidedness(first: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """From 0, where the first network's answer stands, to 1. `decided` holds each kind's low and high limit."""
    low, high = decided
    above_low, below_high = (first - low).max(axis=-1), (high - first).min(axis=-1)
    return (np.minimum(above_low, below_high) / _FADE).clip(0, 1)
