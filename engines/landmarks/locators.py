"""Two ways to place 68 points in a face box, behind one interface."""

from functools import cached_property
from typing import Protocol

import dlib
import numpy as np
import torch

from ganscope.engines.landmarks.alignment import mirror
from ganscope.engines.landmarks.crops import BOX, CROP, MARGIN, FaceCrop
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.problems import NotInstalled, Problem

# Shifts of the box and growths of its sides, in pixels. The second is tried on the mirrored face.
_PRECISE_BOXES = ((3, 2, 3), (-3, 2, 3))


class Locator(Protocol):
    def locate(self, crop: FaceCrop, precise: bool) -> np.ndarray:
        """68 (x, y), with pixel centres on whole numbers, in the crop's frame."""


class DlibLocator:
    def __init__(self) -> None:
        self._path = DOWNLOADS["dlib"].require()

    @cached_property
    def _predictor(self) -> dlib.shape_predictor:
        """Half a second and 70 MB, which pictures without faces need not pay."""
        try:
            return dlib.shape_predictor(str(self._path))
        except RuntimeError as error:
            raise NotInstalled(f"dlib's predictor {self._path} is damaged. Install it again.") from error

    def locate(self, crop: FaceCrop, precise: bool) -> np.ndarray:
        """dlib answers in whole pixels and leans on its box; a mean with the mirror image mends both."""
        estimates = []
        for number, (x, y, grow) in enumerate(_PRECISE_BOXES if precise else [(0, 0, 0)]):
            near, far = MARGIN - grow, MARGIN + BOX - 1 + grow
            view = np.ascontiguousarray(crop.grey[:, ::-1]) if number else crop.grey
            shape = self._predictor(view, dlib.rectangle(near + x, near + y, far + x, far + y))
            points = np.array([(part.x, part.y) for part in shape.parts()], float)
            estimates.append(mirror(points, CROP - 1) if number else points)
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

    def locate(self, crop: FaceCrop, precise: bool) -> np.ndarray:
        self._network.flip_input = precise
        box = np.array([MARGIN, MARGIN, MARGIN + BOX, MARGIN + BOX])
        return np.asarray(self._network.get_landmarks_from_image(np.array(crop.image("RGB")), [box])[0], float)


def load_locator(name: str | None, device: torch.device) -> Locator:
    if name == "dlib":
        return DlibLocator()
    if name == "fan":
        return FanLocator(device)
    raise Problem(f"The model needs the landmark locator {name!r}, which this GANscope does not have.")
