"""Finding faces: the finder points at places, and dlib's HOG detector has the last word on each."""

import math
import threading
from functools import cached_property

import dlib
import numpy as np
import torch

from ganscope.engines.landmarks.crops import BOX, MARGIN, FaceCrop
from ganscope.engines.landmarks.finder import FaceFinder, Place
from ganscope.engines.media.orientation import QUARTER_TURNS, Orientation
from ganscope.engines.media.picture import Picture

MOST_FACES = 200
_MOST_PLACES = 3 * MOST_FACES
_SLACK = 14
_CHECKED = slice(MARGIN - _SLACK, MARGIN + BOX + _SLACK)


class FaceSearch:
    def __init__(self, device: torch.device) -> None:
        self._finder = FaceFinder(device)
        # The detector keeps the image it is scanning inside itself, and crashes if two threads share it.
        self._lock = threading.Lock()

    def faces(self, picture: Picture, any_way_up: bool = False) -> list[FaceCrop]:
        """Largest first. All of a picture's faces are taken to have the same way up: the one with the surest face."""
        turns = QUARTER_TURNS if any_way_up else QUARTER_TURNS[:1]
        candidates = {turn: places[:_MOST_PLACES] for turn in turns if (places := self._finder.places(picture, turn))}
        for turn in sorted(candidates, key=candidates.__getitem__, reverse=True):
            if found := self._confirmed(picture, [place for _, place in candidates[turn]], _roll_of(turn)):
                return sorted(found, key=lambda crop: -crop.place.width)[:MOST_FACES]
        return []

    def _confirmed(self, picture: Picture, places: list[Place], roll: float) -> list[FaceCrop]:
        found: list[FaceCrop] = []
        for place in places:
            crop = FaceCrop(picture, place, roll)
            if not any(place.overlaps(other.place) for other in found) and self._shows_a_face(crop):
                found.append(crop)
        return found

    @cached_property
    def _detector(self) -> dlib.fhog_object_detector:
        return dlib.get_frontal_face_detector()

    def _shows_a_face(self, crop: FaceCrop) -> bool:
        with self._lock:
            return bool(self._detector(crop.grey[_CHECKED, _CHECKED].copy(), 0))


def _roll_of(turn: Orientation) -> float:
    """The angle in the picture of a line that runs to the right once it is turned."""
    x, y = turn.points_before(np.array([1, 0]), (0, 0)).tolist()
    return math.atan2(y, x)
