"""A picture's likeness: a signature from which its copies and near-copies can be found."""

import base64
from typing import NamedTuple

import numpy as np
from PIL import Image

from ganscope.engines.media.picture import Picture, Pixels

SIDE = 32
COLOUR_SIDE = 8
_VERSION = "1"


class Likeness(NamedTuple):
    """The picture squeezed into a square: its brightness, and more coarsely its Cb and Cr."""

    grey: Pixels
    colour: Pixels


def likeness_of(picture: Picture) -> str:
    width, height = picture.image.size
    reduced = picture.reduced(min(width, height) / (3 * SIDE))
    # A reduced picture's last row and column may stand for fewer pixels than the others.
    factor = round(width / reduced.width)
    whole = (0, 0, min(width / factor, reduced.width), min(height / factor, reduced.height))
    small = reduced.resize((SIDE, SIDE), Image.Resampling.LANCZOS, whole)
    colour = np.asarray(small.convert("YCbCr").reduce(SIDE // COLOUR_SIDE))[..., 1:]
    planes = base64.b64encode(small.convert("L").tobytes() + colour.tobytes()).decode()
    return f"{_VERSION}:{planes}"


def read_likeness(signature: str) -> Likeness | None:
    """None for a signature that is damaged or of another version."""
    try:
        version, planes = signature.split(":")
        grey, colour = np.split(np.frombuffer(base64.b64decode(planes), np.uint8), [SIDE * SIDE])
        likeness = Likeness(grey.reshape(SIDE, SIDE), colour.reshape(COLOUR_SIDE, COLOUR_SIDE, 2))
    except ValueError:
        return None
    return likeness if version == _VERSION else None
