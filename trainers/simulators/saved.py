"""Applying a saved simulator to any picture, to show what its artifacts look like."""

import uuid
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageOps

from ganscope.engines.devices import load_weights
from ganscope.engines.files import replacing, user_folder
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.models.file import Model
from ganscope.engines.problems import Problem
from ganscope.trainers.presets import SimulatorDesign
from ganscope.trainers.simulators.autogan import Generator
from ganscope.trainers.simulators.simulation import simulate

MOST_SIDE = 1024


def apply_simulator(model: Model, number: int, path: Path) -> Image.Image:
    """The reconstruction of the picture's centre, up to 1,024 px a side, by simulator `number` (from 1)."""
    if not 1 <= number <= len(model.card.simulators):
        raise Problem(f"The model {model.card.name} holds {len(model.card.simulators) or 'no'} simulators.")
    generator = Generator(msgspec.convert(model.card.simulators[number - 1], SimulatorDesign))
    load_weights(generator, model.arrays(f"simulator.{number - 1}."))
    image = load_picture(path).image
    if min(image.size) < 64:
        raise Problem("The picture is too small to simulate: each side needs 64 px.")
    margins = tuple(max(0, side - MOST_SIDE + 1) // 2 for side in image.size)
    return Image.fromarray(simulate(generator, np.asarray(ImageOps.crop(image, margins))[None])[0])


def save_reconstruction(model: Model, number: int, path: Path) -> Work[Path]:
    """Into the product's own folder, under a name that says what it is."""
    yield Progress("Reconstructing", 0, 0)
    target = user_folder("simulated") / uuid.uuid4().hex[:8] / f"{path.stem[:80]}-simulated.png"
    with replacing(target) as partial:
        apply_simulator(model, number, path).save(partial, "PNG")
    return target
