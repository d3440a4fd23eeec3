"""Every face in a picture, with its 68 points."""

import math

import numpy as np
from PIL import Image

from engines.landmarks.alignment import eye_centres, has_stylegan_eye_position, turn
from engines.landmarks.locators import BOX, CROP, Locator
from engines.landmarks.search import Box, FaceSearch
from engines.media.picture import Picture
from engines.record import Face

MOST_FACES = 200
_LEAST_EYE_DISTANCE = 30
_MOST_TURN = 0.7
# How a HOG box sits on the points, on average: its width over their RMS radius, and its centre above theirs.
_BOX_PER_RADIUS, _BOX_LIFT = 2.9, 0.048


class FaceReader:
    def __init__(self, locator: Locator) -> None:
        self._search = FaceSearch()
        self._locator = locator

    def faces(self, picture: Picture) -> list[Face]:
        return [self._read(picture, box) for box in self._search.boxes(picture)[:MOST_FACES]]

    def _read(self, picture: Picture, box: Box) -> Face:
        rough = self._locate(picture, np.reshape(box, (2, 2)).mean(axis=0), box[2] - box[0], 0, precise=False)
        # The second pass sees every face upright, at one size and in one frame, whatever the file's resolution.
        across = np.diff(eye_centres(rough), axis=0)[0]
        roll = math.atan2(across[1], across[0])
        width = max(8.0, _BOX_PER_RADIUS * math.sqrt(rough.var(axis=0).sum()))
        centre = rough.mean(axis=0) + _BOX_LIFT * width * np.array([math.sin(roll), -math.cos(roll)])
        points = self._locate(picture, centre, width, roll, precise=True)
        unfit = None
        if np.linalg.norm(across) < _LEAST_EYE_DISTANCE:
            unfit = f"too small: its eyes are under {_LEAST_EYE_DISTANCE} px apart"
        elif turn(points) > _MOST_TURN:
            unfit = "turned too far towards profile"
        inside = np.clip(box, 0, picture.image.size * 2).round(1)
        return Face(
            tuple(inside.tolist()),
            [(x, y) for x, y in (points - 0.5).round(2).tolist()],
            unscored_because=unfit,
            stylegan_eye_position=has_stylegan_eye_position(points, picture.image.size),
        )

    def _locate(self, picture: Picture, centre: np.ndarray, width: float, roll: float, precise: bool) -> np.ndarray:
        """Points in picture coordinates, where a pixel's centre is at one half."""
        step = width / BOX
        turned = step * np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
        origin = centre - turned @ np.full(2, CROP / 2)
        source = picture.small if step * picture.small.width >= picture.image.width else picture.image
        shrink = np.divide(source.size, picture.image.size)
        crop = _warp(source, turned * shrink[:, None], origin * shrink)
        return (self._locator.locate(crop, precise) + 0.5) @ turned.T + origin


def _warp(image: Image.Image, matrix: np.ndarray, origin: np.ndarray) -> Image.Image:
    """The crop whose point p lies at `matrix @ p + origin`. Pillow's transform does not filter, so shrink first."""
    corners = np.array([[0, 0], [CROP, 0], [0, CROP], [CROP, CROP]]) @ matrix.T + origin
    low = np.clip(np.floor(corners.min(axis=0)), 0, np.subtract(image.size, 1))
    high = np.clip(np.ceil(corners.max(axis=0)), low + 1, image.size)
    size = np.maximum(1, ((high - low) / max(1, np.linalg.norm(matrix[0]))).round())
    part = image.resize(tuple(size.astype(int).tolist()), Image.Resampling.BILINEAR, (*low, *high), reducing_gap=2.0)
    mapping = np.column_stack([matrix, origin - low]) * (size / (high - low))[:, None]
    return part.transform(
        (CROP, CROP), Image.Transform.AFFINE, mapping.ravel().tolist(), Image.Resampling.BILINEAR, fillcolor="grey"
    )
