"""Finding faces: the finder points at places, and dlib's HOG detector has the last word on each."""

import threading
from functools import cached_property

import dlib
import torch

from ganscope.engines.landmarks.crops import BOX, MARGIN, FaceCrop
from ganscope.engines.landmarks.finder import FaceFinder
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

    def faces(self, picture: Picture) -> list[FaceCrop]:
        """Largest first."""
        found: list[FaceCrop] = []
        for place in self._finder.places(picture)[:_MOST_PLACES]:
            crop = FaceCrop(picture, place)
            if not any(place.overlaps(other.place) for other in found) and self._shows_a_face(crop):
                found.append(crop)
        return sorted(found, key=lambda crop: -crop.place.width)[:MOST_FACES]

    @cached_property
    def _detector(self) -> dlib.fhog_object_detector:
        return dlib.get_frontal_face_detector()

    def _shows_a_face(self, crop: FaceCrop) -> bool:
        with self._lock:
            return bool(self._detector(crop.grey[_CHECKED, _CHECKED].copy(), 0))
