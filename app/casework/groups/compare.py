"""Whether two pictures that look alike are the same picture: lay one over the other, and see what differs."""

from typing import NamedTuple

import numpy as np

from ganscope.app.casework.groups.stack import WHOLE, Stack, centres, places, sampled
from ganscope.engines.likeness import COLOUR_SIDE, SIDE

_PLANE = (-2, -1)
_BLUR = 1.0
_DETAIL_BLUR = 1.5
_LONGEST_STEP = 0.05
_CROPPED_FROM = 0.01
# The limits were set on the corpus's `train`, between its copies and its most alike receipts and product shots.
_MOST_COARSE_MISFIT = 0.2
_MOST_MISFIT = 0.09
_MOST_SPOT = 0.2
_MOST_SPOT_IF_CROPPED_OR_GREYED = 0.35
_MOST_COLOUR_MISFIT = 0.6
_MOST_CONTRAST_RATIO = 1.25
# In grey levels: differences this small come from compression and rounding.
_NOISE = 4


class Comparison(NamedTuple):
    """`area` is how much of the first picture the second one shows."""

    same: np.ndarray
    area: np.ndarray


class _Overlay(NamedTuple):
    """Two pictures on one grid, with the first at the second's brightness and contrast, and zero outside `shared`."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray
    gain: np.ndarray


def compare(wholes: Stack, parts: Stack, windows: np.ndarray) -> Comparison:
    """Each part with its whole, starting from a guess at the window that it shows."""
    windows, coarse = _aligned(wholes, parts, windows, SIDE // 2)
    # Most pairs that only look alike end here, at a quarter of the cost.
    same = _size(coarse.first - coarse.second) < _MOST_COARSE_MISFIT * _size(coarse.second)
    if same.any():
        wholes, parts = wholes[same], parts[same]
        windows[same], fine = _aligned(wholes, parts, windows[same], SIDE)
        same[same] = _same_detail(wholes, parts, windows[same], fine) & _same_colour(wholes, parts, windows[same])
    return Comparison(same, np.diff(windows).prod(axis=(1, 2)))


def _aligned(wholes: Stack, parts: Stack, windows: np.ndarray, count: int) -> tuple[np.ndarray, _Overlay]:
    """Two steps of Lucas and Kanade's method, on the window's four edges."""
    whole, part = wholes.grey.astype(np.float32), sampled(parts.grey.astype(np.float32), WHOLE, count, _BLUR)
    down, across = np.gradient(part, 1 / count, axis=_PLANE)
    at = centres(count)
    edges = [down * (1 - at)[:, None], down * at[:, None], across * (1 - at), across * at]
    # Brightness and contrast are solved for too, or a shift along a smooth sky would pass for a change in them.
    slopes = np.stack([*edges, part - part.mean(axis=_PLANE, keepdims=True), np.full_like(part, SIDE)], axis=1)
    slopes = (slopes * _shared(windows, count)[:, None]).reshape(len(part), 6, -1)
    # The damping holds an edge still where the picture has nothing to place it by.
    solver = np.linalg.inv(slopes @ slopes.swapaxes(1, 2) + 100 * np.eye(6, dtype=np.float32))[:, :4] @ slopes
    for _ in range(2):
        overlay = _overlaid(whole, part, windows)
        step = (solver @ (overlay.second - overlay.first).reshape(len(part), -1, 1)).reshape(-1, 2, 2)
        windows = windows + step.clip(-_LONGEST_STEP, _LONGEST_STEP) * np.diff(windows)
    return windows, _overlaid(whole, part, windows)


def _overlaid(whole: np.ndarray, part: np.ndarray, windows: np.ndarray) -> _Overlay:
    shared = _shared(windows, part.shape[-1])
    area = shared.sum(axis=_PLANE, keepdims=True)
    first, second = (
        (planes - (planes * shared).sum(axis=_PLANE, keepdims=True) / area) * shared
        for planes in (sampled(whole, windows, part.shape[-1], _BLUR), part)
    )
    gain = (_size(second) + 1) / (_size(first) + 1)
    return _Overlay(first * gain[:, None, None], second, shared, gain)


def _shared(windows: np.ndarray, count: int) -> np.ndarray:
    """Where both pictures have pixels, less a rim in which the blur would read beyond one of them."""
    rim = 2 / SIDE
    within = (np.abs(places(windows, count) - 0.5) < 0.5 - rim) & (np.abs(centres(count) - 0.5) < 0.5 - rim)
    return (within[:, 0, :, None] & within[:, 1, None, :]).astype(np.float32)


def _same_detail(wholes: Stack, parts: Stack, windows: np.ndarray, overlay: _Overlay) -> np.ndarray:
    """Aligned faces, and forms from one template, share their broad shapes. So only the detail counts."""
    coverage = _blurred(overlay.shared) + 1e-6
    difference, detail = (
        (planes - _blurred(planes) / coverage) * overlay.shared
        for planes in (overlay.first - overlay.second, overlay.second)
    )
    # One changed word or face is lost in the mean, so the worst spot has a limit of its own.
    spot = (np.abs(difference) / (np.sqrt(_blurred(detail**2)) + _NOISE)).max(axis=_PLANE)
    loose = (np.abs(windows - WHOLE).max(axis=_PLANE) > _CROPPED_FROM) | (wholes.coloured != parts.coloured)
    return (
        (_size(difference) < _MOST_MISFIT * _size(detail))
        & (spot < np.where(loose, _MOST_SPOT_IF_CROPPED_OR_GREYED, _MOST_SPOT))
        & (np.maximum(overlay.gain, 1 / overlay.gain) < _MOST_CONTRAST_RATIO)
    )


def _same_colour(wholes: Stack, parts: Stack, windows: np.ndarray) -> np.ndarray:
    """A shop shows one garment in several colours. A grey copy has none to compare."""
    first = sampled(wholes.chroma, windows[:, None], COLOUR_SIDE, _BLUR)
    second = sampled(parts.chroma, WHOLE, COLOUR_SIDE, _BLUR)
    strongest = np.maximum(np.abs(first), np.abs(second)).max(axis=(1, 2, 3))
    close = np.abs(first - second).max(axis=(1, 2, 3)) < _MOST_COLOUR_MISFIT * (strongest + _NOISE)
    return close | ~wholes.coloured | ~parts.coloured


def _blurred(planes: np.ndarray) -> np.ndarray:
    return sampled(planes, WHOLE, SIDE, _DETAIL_BLUR)


def _size(planes: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("nij,nij->n", planes, planes))
