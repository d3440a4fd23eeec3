"""Square crops in which every face has one place and one size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from ganscope.engines.landmarks.alignment import rotation
from ganscope.engines.landmarks.finder import Place
from ganscope.engines.media.picture import Picture, halving
from ganscope.engines.record import Box, Face

CROP = 176
BOX = 96
MARGIN = (CROP - BOX) // 2
# A portrait as StyleGAN frames it is about twice as wide as its face's box.
_PORTRAIT_PER_BOX = 1.9


def portrait_box(face: Face, size: tuple[int, int]) -> Box:
    """The square around a face that is judged as that face, inside a picture of `size`."""
    left, top, right, bottom = face.box
    side = min(round(_PORTRAIT_PER_BOX * max(right - left, bottom - top)), *size)
    x = min(max(round((left + right - side) / 2), 0), size[0] - side)
    y = min(max(round((top + bottom - side) / 2), 0), size[1] - side)
    return x, y, x + side, y + side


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
