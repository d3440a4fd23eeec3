"""Patches with a square that the autoencoder redrew. It takes seconds for one, so each is kept and used many times."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image

from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import load_picture
from ganscope.trainers.areas.editing import Edited, placed, random_shape
from ganscope.trainers.simulators.autoencoder import Autoencoder
from ganscope.trainers.simulators.pairs import save_pixels

SIDE = 128


class Decoded(NamedTuple):
    ground: Image.Image
    square: Image.Image
    corner: tuple[int, int]

    def edited(self, random: np.random.Generator) -> Edited:
        left, top = self.corner
        return placed(self.ground, self.square, (left, top, left + SIDE, top + SIDE), random_shape(random, (0, 1, 2)))


def decode_squares(folder: Path, grounds: Sequence[Image.Image], device: torch.device) -> Work[list[Decoded]]:
    autoencoder, decoded = Autoencoder(device), []
    folder.mkdir(exist_ok=True)
    for number, ground in enumerate(grounds):
        left, top = np.random.default_rng(number).integers(np.subtract(ground.size, SIDE - 1)).tolist()
        if not (path := folder / f"{number}.bmp").exists():
            save_pixels(
                path, autoencoder.redraw(np.asarray(ground.crop((left, top, left + SIDE, top + SIDE)))[None])[0]
            )
        decoded.append(Decoded(ground, load_picture(path).image, (left, top)))
        yield Progress("Reconstructing photos", number + 1, len(grounds))
    return decoded
