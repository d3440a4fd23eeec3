"""The noise residual, written with slices alone so that it serves torch tensors and numpy arrays."""

from typing import Any

# Rows give luma and two colour differences. The latter are doubled because photos hold far less colour noise.
LUMA_CHROMA = ((0.299, 0.587, 0.114), (-0.338, -0.662, 1.0), (1.0, -0.838, -0.162))
_SOFT_LIMIT = 16.0


def noise_residual(planes: Any) -> Any:
    """Each pixel less its four neighbours, squashed so that edges do not drown faint noise. The border is lost."""
    difference = 4 * planes[..., 1:-1, 1:-1]
    difference -= planes[..., :-2, 1:-1]
    difference -= planes[..., 2:, 1:-1]
    difference -= planes[..., 1:-1, :-2]
    difference -= planes[..., 1:-1, 2:]
    scale = abs(difference)
    scale += _SOFT_LIMIT
    difference /= scale
    return difference
