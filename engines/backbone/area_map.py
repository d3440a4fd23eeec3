"""Where in a picture its textures look generated: a score for each patch, to guide the eye. It enters no verdict."""

from functools import cache
from itertools import product

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.weights import GRID, PATCH, SIDE
from ganscope.engines.heads import Head
from ganscope.engines.models.downloads import SMALL_BACKBONE
from ganscope.resources import RESOURCES

WEIGHTS = RESOURCES / "models" / "area-map.safetensors"
READING = Reading(SMALL_BACKBONE, 6, 8)
SHORTER_SIDE = 2 * SIDE
_MOST_PATCHES_ALONG = 6 * GRID
_SMOOTHING_PATCHES = 1.5


def area_map(image: Image.Image) -> np.ndarray:
    """Scores from 0 to 1 on a grid that spans the whole picture, at even odds beforehand."""
    scale = min(1, SHORTER_SIDE / min(image.size))
    columns, rows = (min(max(round(side * scale / PATCH), GRID), _MOST_PATCHES_ALONG) for side in image.size)
    pixels = np.asarray(image.resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC, reducing_gap=2.0))
    backbone, head = _networks()
    totals, counts = np.zeros((2, rows, columns))
    for top, left in product(_starts(rows), _starts(columns)):
        view = pixels[top * PATCH : top * PATCH + SIDE, left * PATCH : left * PATCH + SIDE]
        totals[top : top + GRID, left : left + GRID] += head(backbone.patches(view[None])[0]).view(GRID, GRID).numpy()
        counts[top : top + GRID, left : left + GRID] += 1
    return expit(gaussian_filter(totals / counts, _SMOOTHING_PATCHES, mode="nearest"))


def _starts(patches: int) -> list[int]:
    return np.linspace(0, patches - GRID, -(-patches // GRID)).round().astype(int).tolist()


@cache
def _networks() -> tuple[Backbone, Head]:
    cpu = torch.device("cpu")
    return Backbone(READING, cpu), Head(safetensors.numpy.load_file(WEIGHTS), cpu)
