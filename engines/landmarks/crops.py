"""Square crops in which every face has one place and one size."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from ganscope.engines.finding import MIN_SIDE
from ganscope.engines.landmarks.alignment import eye_centres, rotation
from ganscope.engines.landmarks.finder import Place
from ganscope.engines.media.picture import Picture, halving
from ganscope.engines.record import Box, Face

CROP = 176
BOX = 96
MARGIN = (CROP - BOX) // 2
# FFHQ's frame, which StyleGAN inherits, is 4 eye distances or 3.6 eye-to-mouth distances wide. A crop stays just inside
# it: then a generated face brings no real surroundings along, and how much is seen around a face tells nothing.
_SIDE_PER_EYES, _SIDE_PER_MOUTH, _CENTRE_TOWARDS_MOUTH = 3.7, 3.3, 0.1
_MOUTH_CORNERS = [48, 54]
# The face's own box, which the square that is judged exceeds.
_SMALLEST_FACE = 80


def portrait_box(face: Face, size: tuple[int, int]) -> Box:
    """The square around a face that is judged as that face, inside a picture of `size`."""
    points = np.array(face.landmarks) + 0.5
    eyes = eye_centres(points)
    to_mouth = points[_MOUTH_CORNERS].mean(axis=0) - eyes.mean(axis=0)
    wanted = max(_SIDE_PER_EYES * math.dist(*eyes), _SIDE_PER_MOUTH * math.hypot(*to_mouth), MIN_SIDE)
    side = min(round(wanted), *size)
    corner = eyes.mean(axis=0) + _CENTRE_TOWARDS_MOUTH * to_mouth - side / 2
    x, y = corner.round().clip(0, np.subtract(size, side)).astype(int).tolist()
    return x, y, x + side, y + side


def large_enough(face: Face) -> bool:
    return face.box[2] - face.box[0] >= _SMALLEST_FACE


def fills(face: Face, size: tuple[int, int]) -> bool:
    """Whether a picture of `size` is a portrait of this face, so that the two share a verdict."""
    left, _, right, _ = portrait_box(face, size)
    return (right - left) ** 2 >= size[0] * size[1] / 6


@dataclass
class FaceCrop:
    """`CROP` px around `place`, turned by `roll`, in which its box is `BOX` px wide."""

    picture: Picture
    place: Place
    roll: float = 0.0

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        """In both frames a pixel's centre is at one half."""
        return (points - CROP / 2) @ self._matrix.T + self.place[:2]

    @cached_property
    def grey(self) -> np.ndarray:
        return np.asarray(self.image("L"))

    def image(self, mode: str) -> Image.Image:
        step = self.place.width / BOX
        source, reduction = self.picture.reduced(step), halving(step)
        corners = self.to_picture(np.array([[0, 0], [CROP, 0], [0, CROP], [CROP, CROP]])) / reduction
        low = np.clip(np.floor(corners.min(axis=0)), 0, np.subtract(source.size, 1))
        high = np.clip(np.ceil(corners.max(axis=0)), low + 1, source.size)
        # Pillow's transform does not filter, so shrink first.
        size = np.maximum(1, ((high - low) / max(1, step / reduction)).round())
        part = source.crop((*low, *high)).convert(mode).resize(size.astype(int).tolist(), Image.Resampling.BILINEAR)
        mapping = np.column_stack([self._matrix / reduction, corners[0] - low]) * (size / (high - low))[:, None]
        return part.transform(
            (CROP, CROP), Image.Transform.AFFINE, mapping.ravel().tolist(), Image.Resampling.BILINEAR, fillcolor="grey"
        )

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self.place.width / BOX * rotation(self.roll)
