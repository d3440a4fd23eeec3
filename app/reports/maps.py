"""The map of where a picture's textures look generated, laid over the picture."""

import numpy as np
from PIL import Image

LEGEND = (
    "Map. Shows where the textures look generated: from no tint at even odds, through yellow, to red. It guides the eye "
    "and is no verdict: real areas light up too, and small edits are often missed."
)
_SCORES = (0.5, 0.75, 1.0)
_RED_GREEN_BLUE_ALPHA = ((255, 255, 220), (220, 200, 0), (0, 0, 0), (0, 130, 180))


def scores_of(image: Image.Image) -> np.ndarray:
    from ganscope.engines.backbone.area_map import area_map  # Most reports need no torch.

    return area_map(image)


def tinted(clean: Image.Image, scores: np.ndarray) -> Image.Image:
    """Over a grey copy, so that the picture's own reds are not read as scores."""
    colours = np.stack([np.interp(scores, _SCORES, channel) for channel in _RED_GREEN_BLUE_ALPHA], axis=-1)
    tint = Image.fromarray(colours.astype(np.uint8)).resize(clean.size, Image.Resampling.BILINEAR)
    return Image.alpha_composite(clean.convert("L").convert("RGBA"), tint).convert("RGB")
