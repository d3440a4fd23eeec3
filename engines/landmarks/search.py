"""Finding face boxes with dlib's HOG detector, on as few pixels as will do."""

import threading

import dlib
import numpy as np
from PIL import Image

from engines.media.picture import Picture, scaled

Box = tuple[float, float, float, float]
MOST_SEARCHED_PIXELS = 3_200_000
_COARSE_SIDE = 176
_COARSE_MARGIN = 24
_CLOSE_UP = 0.45
_WINDOW = 80


class FaceSearch:
    def __init__(self) -> None:
        self._detector = dlib.get_frontal_face_detector()
        # The detector keeps the image it is scanning inside itself, and crashes if two threads share it.
        self._lock = threading.Lock()

    def boxes(self, picture: Picture) -> list[Box]:
        """Largest first. A close-up ends the search early: it leaves little room for other faces."""
        width, height = picture.image.size
        if max(width, height) < 2 * min(width, height):
            # The margin lets the detector's window cover a face that the frame cuts.
            coarse = scaled(picture.small, _COARSE_SIDE / min(picture.small.size))
            found = self._detect(coarse, width, _COARSE_MARGIN)
            if found and found[0][2] - found[0][0] >= _CLOSE_UP * max(width, height) * _fill(width, height):
                return found
        # Halving is many times faster than resampling, and a 12-megapixel photo needs just that.
        factor = _reduction(picture)
        return self._detect(picture.image.reduce(factor) if factor > 1 else picture.image, width, 0)

    def _detect(self, image: Image.Image, full_width: int, margin: int) -> list[Box]:
        grey = np.pad(np.asarray(image.convert("L")), margin, "edge")
        scale = full_width / image.width
        with self._lock:
            found = sorted(self._detector(grey, 0), key=lambda box: (-box.width(), box.left(), box.top()))
        edges = (np.array([box.left(), box.top(), box.right() + 1, box.bottom() + 1]) for box in found)
        return [tuple(((edge - margin) * scale).tolist()) for edge in edges]


def smallest_face(picture: Picture) -> int:
    """The width in pixels below which faces go unseen."""
    return _WINDOW * _reduction(picture)


def _reduction(picture: Picture) -> int:
    return int(np.ceil(np.sqrt(picture.image.width * picture.image.height / MOST_SEARCHED_PIXELS)))


def _fill(width: int, height: int) -> float:
    """A portrait frame is taller than its face, but a wide one has room for a second person."""
    return width / height if height > width else 1.0
