"""The noise residual, written with slices alone so that it serves torch tensors and numpy arrays."""

from typing import Any

# Rows give luma and two colour differences. The latter are doubled because photos hold far less colour noise.
LUMA_CHROMA = ((0.299, 0.587, 0.114), (-0.338, -0.662, 1.0), (1.0, -0.838, -0.162))
_SOFT_LIMIT = 16.0


def noise_residual(planes: Any) -> Any:
    return squash(neighbour_difference(planes))


def neighbour_difference(planes: Any) -> Any:
    """Each pixel less its four neighbours, and zero on the border."""
    # As one long line, which is twice as fast as row by row. Only the border wraps around.
    line, width = planes.reshape(-1), planes.shape[-1]
    difference = 4 * line
    inner = difference[width:-width]
    for offset in (-width, width, -1, 1):
        inner -= line[width + offset : len(line) - width + offset]
    difference = difference.reshape(planes.shape)
    difference[..., :: planes.shape[-2] - 1, :] = 0
    difference[..., :: width - 1] = 0
    return difference


def squash(difference: Any) -> Any:
    """In place, into (-1, 1), so that edges do not drown faint noise."""
    scale = abs(difference)
    scale += _SOFT_LIMIT
    difference /= scale
    return difference
