"""Teaching the face finder to point at what dlib's HOG detector finds. Run it as a module, with a data folder."""

import math
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

import dlib
import numpy as np
import safetensors.numpy
import torch
from PIL import Image, ImageFilter, ImageOps
from torch.nn import functional
from tqdm import tqdm

from ganscope.engines.devices import weights_of
from ganscope.engines.files import write_whole
from ganscope.engines.landmarks.alignment import rotation
from ganscope.engines.landmarks.finder import BLANK, FACE, STRIDE, WEIGHTS, FinderNetwork, Place
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import scaled
from ganscope.engines.problems import Problem
from ganscope.trainers.checkpoint import mixed_precision
from ganscope.trainers.data.dataset import Sample, by_source, describe, list_data, split

SEED = 0
_STEPS, _BATCH = 9000, 32
_SCENE, _SLOT = 96, 48
_MOST_OF_A_SOURCE, _LABELLED_SIDE = 700, 640
# A little over an octave, so that a face between two halvings is found in both.
_OCTAVES = 0.62


class Labelled(NamedTuple):
    grey: Image.Image
    faces: list[Place]


def label(samples: list[Sample]) -> list[Labelled]:
    """Each image at half the size at which HOG searched it, so that few faces too small for HOG pass for none."""
    detector, labelled = dlib.get_frontal_face_detector(), []
    for sample in tqdm([one for group in by_source(samples) for one in group[:_MOST_OF_A_SOURCE]], "Labelling"):
        try:
            image = load_picture(sample.path).image
        except Problem:
            continue
        grey = scaled(image, min(1.0, _LABELLED_SIDE / max(image.size))).convert("L")
        boxes = detector(np.asarray(grey), 0)
        faces = [Place(box.center().x / 2, box.center().y / 2, box.width() / 2) for box in boxes]
        labelled.append(Labelled(grey.reduce(2), faces))
    return labelled


def draw_scene(
    portraits: list[Labelled], others: list[Labelled], random: np.random.Generator
) -> tuple[np.ndarray, list[Place]]:
    """A backdrop with up to four cut-outs. Some show no face, so that being cut out is no sign of one."""

    def pick(images: list[Labelled]) -> Labelled:
        return images[random.integers(len(images))]

    def anywhere(grey: Image.Image, side: int, step: float) -> Image.Image:
        x, y = random.uniform(0.1, 0.9, 2) * grey.size
        return _cut(grey, x, y, side, step, random)

    if random.random() < 0.25:
        # The eyes and mouth of a close-up are not faces.
        grey, faces = pick(portraits)
        scene = anywhere(grey, _SCENE, min(face.width for face in faces) / random.uniform(70, 200))
    else:
        scene = anywhere(pick(others).grey, _SCENE, 2 ** random.uniform(-0.3, 1.3))
    places = []
    for left, top in product(range(0, _SCENE, _SLOT), repeat=2):
        kind, width = random.random(), FACE * 2 ** random.uniform(-_OCTAVES, _OCTAVES)
        side = round(min(_SLOT, width * random.uniform(1.0, 2.4)))
        if kind < 0.4:
            grey, (face, *_) = pick(portraits)
            piece = _cut(grey, face.x, face.y, side, face.width / width, random)
        elif kind < 0.6:
            piece = anywhere(pick(others).grey, side, 2 ** random.uniform(0, 2))
        else:
            continue
        x, y = (np.array([left, top]) + random.integers(0, _SLOT - side + 1, 2)).tolist()
        scene.paste(piece, (x, y), _oval(side) if random.random() < 0.6 and side > 1.3 * width else None)
        if kind < 0.4:
            places.append(Place(x + side / 2, y + side / 2, width))
    return np.asarray(scene), places


def _cut(grey: Image.Image, x: float, y: float, side: int, step: float, random: np.random.Generator) -> Image.Image:
    """A square around a point, turned a little, perhaps mirrored, and in another light."""
    reduction = max(1, round(step * random.uniform(0.7, 1.1)))
    matrix = step / reduction * rotation(random.normal(0, 0.22))
    mapping = np.column_stack([matrix, np.array([x, y]) / reduction - matrix @ [side / 2, side / 2]]).ravel().tolist()
    piece = grey.reduce(reduction).transform(
        (side, side), Image.Transform.AFFINE, mapping, Image.Resampling.BILINEAR, fillcolor=BLANK
    )
    if random.random() < 0.15:
        piece = piece.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1)))
    if random.random() < 0.6:
        across = np.linspace(-1, 1, side, dtype=np.float32)
        light = 2 ** (
            random.uniform(-1.5, 0.5) + random.normal(0, 0.4) * across + random.normal(0, 0.3) * across[:, None]
        )
        lit = 255 * (np.asarray(piece, np.float32) / 255) ** (2 ** random.normal(0, 0.5)) * light
        piece = Image.fromarray((lit + random.exponential(15)).clip(0, 255).astype(np.uint8))
    return ImageOps.mirror(piece) if random.random() < 0.5 else piece


def _oval(side: int) -> Image.Image:
    across = np.linspace(-1, 1, side)
    return Image.fromarray((255 * (4.4 - 4 * np.hypot(across, across[:, None])).clip(0, 1)).astype(np.uint8))


def targets(places: list[Place]) -> np.ndarray:
    """As the network answers, with 1 for a face's own cell, NaN for those around it, which go untaught, and 0."""
    cells = np.zeros((_SCENE // STRIDE, _SCENE // STRIDE, 4), np.float32)
    for place in places:
        x, y = place.x / STRIDE, place.y / STRIDE
        for row, column in product((math.floor(y), math.ceil(y)), (math.floor(x), math.ceil(x))):
            own = 1 if (row, column) == (round(y), round(x)) else math.nan
            cells[row, column] = own, x - column, y - row, math.log2(place.width / FACE)
    return cells


def fit_finder(labelled: list[Labelled], steps: int, seed: int) -> FinderNetwork:
    portraits, others = [one for one in labelled if one.faces], [one for one in labelled if not one.faces]
    torch.manual_seed(seed)
    network, random = FinderNetwork(), np.random.default_rng(seed)
    torch.nn.init.constant_(network.head.bias[:1], -4)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=steps, pct_start=0.1)
    for _ in tqdm(range(steps), "Training"):
        scenes, places = zip(*(draw_scene(portraits, others, random) for _ in range(_BATCH)), strict=True)
        wanted = torch.from_numpy(np.stack([targets(some) for some in places]))
        with mixed_precision(torch.device("cpu")):
            cells = network(torch.from_numpy(np.stack(scenes))).float()
        taught, near = ~wanted[..., 0].isnan(), wanted[..., 0] != 0
        loss = functional.binary_cross_entropy_with_logits(cells[taught][:, 0], wanted[taught][:, 0], reduction="sum")
        loss += functional.smooth_l1_loss(cells[near][:, 1:], wanted[near][:, 1:], reduction="sum", beta=0.2) / 4
        optimizer.zero_grad()
        (loss / _BATCH).backward()
        optimizer.step()
        schedule.step()
    return network


if __name__ == "__main__":
    training, _ = split(list_data(Path(sys.argv[1])))
    card = {
        "command": f"python -m ganscope.trainers.landmarks.face_finder {sys.argv[1]}",
        "seed": str(SEED),
        "data": f"{describe(training)}; boxes model-labelled by dlib's HOG detector",
        "terms": "Non-commercial research only, as the training images.",
    }
    write_whole(WEIGHTS, safetensors.numpy.save(weights_of(fit_finder(label(training), _STEPS, SEED)), card))
