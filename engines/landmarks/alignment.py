"""The geometry of iBUG's 68 points."""

import math

import numpy as np

INNER = slice(17, 68)
LEFT_EYE, RIGHT_EYE = slice(36, 42), slice(42, 48)
# The point that each one becomes in a mirror.
MIRRORED = np.array(
    [
        *range(16, -1, -1), *range(26, 16, -1), *range(27, 31), *range(35, 30, -1), 45, 44, 43, 42, 47, 46,
        39, 38, 37, 36, 41, 40, *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
    ]
)  # fmt: skip
# Jaw, brows, nose, eyes and lips, as chains of points to join.
OUTLINES = [
    *(list(range(start, stop)) for start, stop in ((0, 17), (17, 22), (22, 27), (27, 31), (31, 36))),
    *([*range(start, stop), start] for start, stop in ((36, 42), (42, 48), (48, 60), (60, 68))),
]
_STYLEGAN_EYES = np.array([[0.376, 0.477], [0.624, 0.477]])
_STYLEGAN_TOLERANCE = 0.02


def align(points: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """All 68 points under the affine map that best fits the 51 inner ones, by least squares, to the standard face."""
    centred = points - points[..., INNER, :].mean(axis=-2, keepdims=True)
    origin = standard[INNER].mean(axis=0)
    return centred @ (np.linalg.pinv(centred[..., INNER, :]) @ (standard[INNER] - origin)) + origin


def standard_face(faces: np.ndarray) -> np.ndarray:
    """The symmetric mean shape of `faces`, filling the unit square."""
    centred = faces - faces.mean(axis=1, keepdims=True)
    mean = (centred / np.linalg.norm(centred, axis=(1, 2), keepdims=True)).mean(axis=0)
    mean = (mean + mean[MIRRORED] * [-1, 1]) / 2
    return (mean - (mean.min(axis=0) + mean.max(axis=0)) / 2) / np.ptp(mean, axis=0).max() + 0.5


def mirror(points: np.ndarray, width: float) -> np.ndarray:
    return points[..., MIRRORED, :] * [-1, 1] + [width, 0]


def rotation(roll: float) -> np.ndarray:
    cosine, sine = math.cos(roll), math.sin(roll)
    return np.array([[cosine, -sine], [sine, cosine]])


def eye_centres(points: np.ndarray) -> np.ndarray:
    return np.stack([points[..., LEFT_EYE, :].mean(axis=-2), points[..., RIGHT_EYE, :].mean(axis=-2)], axis=-2)


def turn(points: np.ndarray) -> np.ndarray:
    """0 for a frontal face, towards 1 as the nose nears one cheek."""
    left, right = (np.linalg.norm(points[..., cheek, :] - points[..., 29, :], axis=-1) for cheek in (1, 15))
    return np.abs(left - right) / (left + right)


def has_stylegan_eye_position(points: np.ndarray, size: tuple[int, int]) -> bool:
    """StyleGAN inherits FFHQ's alignment: a square frame with the eyes at two fixed places. Any way up."""
    eyes = eye_centres(points) / size[0] - 0.5
    across = eyes[1] - eyes[0]
    quarter_turns = round(math.atan2(across[1], across[0]) / (math.pi / 2))
    upright = eyes @ rotation(quarter_turns * math.pi / 2) + 0.5
    return size[0] == size[1] and bool(np.abs(upright - _STYLEGAN_EYES).max() < _STYLEGAN_TOLERANCE)
