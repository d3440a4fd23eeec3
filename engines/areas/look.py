"""How each cell of a grid over a picture looks to DINOv2, which sees seams and things that do not belong."""

import numpy as np
from PIL import Image
from torch import Tensor

from ganscope.engines.areas.noise import in_context
from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.weights import PATCH
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import SMALL_BACKBONE

GRID = 22
READING = Reading(SMALL_BACKBONE, 6, 8, side=GRID * PATCH)


def look_view(picture: Picture) -> np.ndarray:
    """All of the picture, squeezed into a square, so that a tenth of any picture is as many cells."""
    side = READING.side
    reduced = picture.reduced(min(picture.size) / (1.5 * side))
    return np.asarray(reduced.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3.0))


def look_features(backbone: Backbone, views: np.ndarray) -> Tensor:
    """By view, row and column."""
    return in_context(backbone.patches(views).float().view(len(views), GRID, GRID, -1).permute(0, 3, 1, 2))
