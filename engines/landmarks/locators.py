"""Two ways to place 68 points in a face box, behind one interface."""

from typing import Protocol

import dlib
import numpy as np
import torch
from PIL import Image

from engines.downloads import DOWNLOADS
from engines.landmarks.alignment import mirror
from engines.problems import NotInstalled, Problem

CROP = 176
BOX = 96
_MARGIN = (CROP - BOX) // 2
# Shifts of the box and changes of its size, in pixels. Odd ones are tried on the mirrored face.
_JITTERS = ((0, 0, 0), (0, 0, 0), (3, 2, 3), (3, -2, -3), (-3, -2, -3), (-3, 2, 3))


class Locator(Protocol):
    def locate(self, crop: Image.Image, precise: bool) -> np.ndarray:
        """68 (x, y), with pixel centres on whole numbers, for the face whose box is centred in a `CROP` px square."""


class DlibLocator:
    def __init__(self) -> None:
        path = DOWNLOADS["dlib"].require()
        try:
            self._predictor = dlib.shape_predictor(str(path))
        except RuntimeError as error:
            raise NotInstalled(f"dlib's predictor {path} is damaged. Install it again.") from error

    def locate(self, crop: Image.Image, precise: bool) -> np.ndarray:
        """dlib answers in whole pixels and leans on its box; a mean over boxes and the mirror image mends both."""
        grey = np.asarray(crop.convert("L"))
        views = grey, np.ascontiguousarray(grey[:, ::-1])
        estimates = []
        for number, (x, y, grow) in enumerate(_JITTERS if precise else _JITTERS[:1]):
            near, far = _MARGIN - grow, _MARGIN + BOX - 1 + grow
            shape = self._predictor(views[number % 2], dlib.rectangle(near + x, near + y, far + x, far + y))
            points = np.array([(part.x, part.y) for part in shape.parts()], float)
            estimates.append(mirror(points, CROP - 1) if number % 2 else points)
        return np.mean(estimates, axis=0)


class FanLocator:
    def __init__(self, device: torch.device) -> None:
        # The library would download missing weights itself, and a scan must never reach the network.
        weights = DOWNLOADS["fan"].require()
        # It imports OpenCV, whose Qt plug-in breaks a Qt application. Only worker processes get here.
        import face_alignment

        torch.hub.set_dir(weights.parent.parent)
        self._network = face_alignment.FaceAlignment(
            face_alignment.LandmarksType.TWO_D, device=device.type, face_detector="folder", compile=False
        )

    def locate(self, crop: Image.Image, precise: bool) -> np.ndarray:
        self._network.flip_input = precise
        box = np.array([_MARGIN, _MARGIN, _MARGIN + BOX, _MARGIN + BOX])
        return np.asarray(self._network.get_landmarks_from_image(np.array(crop), [box])[0], float)


def load_locator(name: str | None, device: torch.device) -> Locator:
    if name == "dlib":
        return DlibLocator()
    if name == "fan":
        return FanLocator(device)
    raise Problem(f"The model needs the landmark locator {name!r}, which this GANscope does not have.")
