"""Every face in a picture, with its 68 points."""

import math
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
import torch

from ganscope.engines.landmarks.alignment import eye_centres, has_stylegan_eye_position, turn
from ganscope.engines.landmarks.crops import FaceCrop
from ganscope.engines.landmarks.finder import Place
from ganscope.engines.landmarks.locators import load_locator
from ganscope.engines.landmarks.search import FaceSearch
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Face

_LEAST_EYE_DISTANCE = 30
_MOST_TURN = 0.7
# How a HOG box sits on the points, on average: its width over their RMS radius, and its centre above theirs.
_BOX_PER_RADIUS, _BOX_LIFT = 2.9, 0.048


class FaceReader:
    def __init__(self, locator: str | None, device: torch.device) -> None:
        self._locator = load_locator(locator, device)
        self._search = FaceSearch(device)
        self._found: WeakKeyDictionary[Picture, dict[bool, list[Face]]] = WeakKeyDictionary()

    def faces(self, picture: Picture, any_way_up: bool = False) -> list[Face]:
        """Largest first. They are kept while the picture lives, since several engines ask."""
        found = self._found.setdefault(picture, {})
        if any_way_up not in found:
            found[any_way_up] = [self._read(crop) for crop in self._search.faces(picture, any_way_up)]
        return found[any_way_up]

    def _read(self, found: FaceCrop) -> Face:
        rough = self._locate(found, precise=False)
        # The second pass sees every face upright, at one size and in one frame, whatever the search made of it.
        across = np.diff(eye_centres(rough), axis=0)[0]
        roll = math.atan2(across[1], across[0])
        width = max(8.0, _BOX_PER_RADIUS * math.sqrt(rough.var(axis=0).sum()))
        x, y = (rough.mean(axis=0) + _BOX_LIFT * width * np.array([math.sin(roll), -math.cos(roll)])).tolist()
        precise = self._locate(FaceCrop(found.picture, Place(x, y, width), roll), precise=True)
        # The precise points are a mean of two estimates, and the rough ones are a third that is already paid for.
        points = (2 * precise + rough) / 3
        unfit = None
        if np.linalg.norm(across) < _LEAST_EYE_DISTANCE:
            unfit = f"too small: its eyes are under {_LEAST_EYE_DISTANCE} px apart"
        elif turn(points) > _MOST_TURN:
            unfit = "turned too far towards profile"
        size = found.picture.size
        box = np.array([x, y, x, y]) + np.array([-1, -1, 1, 1]) * width / 2
        return Face(
            tuple(np.clip(box, 0, size * 2).round(1).tolist()),
            [(x, y) for x, y in (points - 0.5).round(2).tolist()],
            unscored_because=unfit,
            stylegan_eye_position=has_stylegan_eye_position(points, size),
        )

    def _locate(self, crop: FaceCrop, precise: bool) -> np.ndarray:
        return crop.to_picture(self._locator.locate(crop, precise) + 0.5)


@cache
def face_reader(locator: str | None) -> FaceReader:
    """On the CPU, where pictures are prepared."""
    return FaceReader(locator, torch.device("cpu"))
