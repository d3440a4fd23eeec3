"""What the face engine sees of a picture: one face, upright, without its surroundings."""

from typing import NamedTuple

import numpy as np

from ganscope.engines.backbone.views import whole_view
from ganscope.engines.faces.description import LOCATOR
from ganscope.engines.finding import Finding, unfit_for_textures
from ganscope.engines.landmarks.alignment import eye_centres
from ganscope.engines.landmarks.crops import fills, large_enough, portrait_box
from ganscope.engines.landmarks.faces import face_reader
from ganscope.engines.media.orientation import AS_IT_IS, QUARTER_TURNS, Orientation
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Face, RegionKind


class FaceView(NamedTuple):
    """`side` is the width that the face had in its picture."""

    pixels: np.ndarray
    side: int


def face_view(picture: Picture, region: RegionKind | None) -> FaceView | Finding:
    if abstention := unfit_for_textures(picture):
        return abstention
    face = next(iter(face_reader(LOCATOR).faces(picture, any_way_up=True)), None)
    if region == "face":
        crop = picture.image
    elif not (face and large_enough(face)):
        return Finding("No frontal face is large enough.")
    elif fills(face, picture.size):
        crop = picture.crop(portrait_box(face, picture.size))
    else:
        return Finding("The picture is no portrait, so each face is left to a verdict of its own.")
    return FaceView(whole_view(Picture((_upright(face) if face else AS_IT_IS).apply(crop))), crop.width)


def _upright(face: Face) -> Orientation:
    """By quarter turns, since any other would blur the noise."""
    across = np.diff(eye_centres(np.array(face.landmarks)), axis=0)[0]
    return max(QUARTER_TURNS, key=lambda turn: turn.points_before(np.array([1, 0]), (0, 0)) @ across)
