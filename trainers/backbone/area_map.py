"""Training the map's head on photos with pasted areas. Run as a module: DATA FEATURES OUT"""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from PIL import Image, ImageDraw, ImageFilter

from ganscope.engines.backbone.area_map import READING, SHORTER_SIDE
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.weights import GRID, PATCH, SIDE
from ganscope.engines.devices import choose_device
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.parallel import stream_in_processes
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import scaled
from ganscope.trainers.data.conditions import randomly_compressed
from ganscope.trainers.data.dataset import Sample, by_source, describe, list_data, processes_for
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.heads.examples import FOLDS, Labels
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.presets import Simulation
from ganscope.trainers.simulators.pairs import autoencoder_pairs
from ganscope.trainers.simulators.simulation import simulate, train_simulators

_COMPOSITES, _CROPS_OF_EACH, _PATCHES_OF_A_CROP = 7000, 3, 20
_OF_A_SOURCE, _PAIRS_OF_A_SOURCE, _REDRAWN_BY_AUTOGAN = 100, 40, 240
_PLAN = Simulation(count=2, steps=400, patches=0, upsamplers=("transposed", "nearest"), snapshots=1)
_RECIPE = HeadRecipe(hidden=128, epochs=5, rate=5e-4, decay=1, dropout=0.2)


class _Paste(NamedTuple):
    """A `twin` donor is the photo's own reconstruction, and is pasted in its place."""

    seed: int
    photo: Sample
    donor: Sample
    twin: bool


def write_area_map(data: Path, features: Path, out: Path) -> None:
    samples, device = list_data(data), choose_device("auto")
    pastes = _plan_pastes(samples, features, device)
    backbone, random = Backbone(READING, device), np.random.default_rng(0)
    rows, fake, folds = [], [], []
    with closing(stream_in_processes(_composites, pastes, processes_for(len(pastes)))) as arriving:
        for paste, (crops, masks) in zip(pastes, arriving, strict=True):
            # Patches on the seam belong to neither class.
            plain = np.flatnonzero(np.abs(masks - 0.5) > 0.4)
            chosen = random.choice(plain, min(len(plain), _CROPS_OF_EACH * _PATCHES_OF_A_CROP), replace=False)
            rows.append(backbone.patches(crops).flatten(0, 1)[chosen].half().cpu().numpy())
            fake += (masks.ravel()[chosen] > 0.5).tolist()
            folds += [paste.photo.key % FOLDS] * len(chosen)
    labels = Labels(np.array(fake), np.array(folds), np.ones((len(fake), 1)))
    head = finish(fit_head(np.concatenate(rows), labels, _RECIPE, device, 0))
    metadata = {
        "command": "python -m ganscope.trainers.backbone.area_map train features models/area-map.safetensors",
        "seed": "0",
        "data": describe(samples),
        "terms": "Non-commercial research only, as the images are.",
    }
    write_whole(out, safetensors.numpy.save(head.arrays, metadata))


def _plan_pastes(samples: list[Sample], features: Path, device: torch.device) -> list[_Paste]:
    """Real areas are pasted as often as generated ones, so that a seam is no evidence."""
    some = [sample for group in by_source(samples) for sample in group[:_OF_A_SOURCE]]
    reals, fakes = ([sample for sample in some if sample.fake == label] for label in (False, True))
    pairs = finish(autoencoder_pairs(features, samples, _PAIRS_OF_A_SOURCE, device))
    twins = list(zip(pairs[::2], pairs[1::2], strict=True))
    twins += _redrawn_by_autogan([photo for photo, _ in twins], features / "autogan", device)
    random, pastes = np.random.default_rng(0), []
    for seed in range(_COMPOSITES):
        if seed % 5 == 0:
            pastes.append(_Paste(seed, *twins[random.integers(len(twins))], twin=True))
        else:
            donors = fakes if seed % 2 else reals
            pastes.append(_Paste(seed, reals[random.integers(len(reals))], donors[random.integers(len(donors))], False))
    return pastes


def _redrawn_by_autogan(photos: list[Sample], folder: Path, device: torch.device) -> list[tuple[Sample, Sample]]:
    photos = sorted(photos, key=lambda photo: photo.key)[:_REDRAWN_BY_AUTOGAN]
    bank = finish(build_bank(folder / "photos.patches", photos, Cutting(128, density=8), 0))
    generators = finish(train_simulators(folder, bank, _PLAN, device, 0))
    twins = []
    for number, photo in enumerate(photos):
        redrawn = simulate(generators[number % len(generators)], np.asarray(load_picture(photo.path).image)[None])
        Image.fromarray(redrawn[0]).save(path := folder / f"{photo.key}.bmp")
        twins.append((photo, replace(photo, path=path, fake=True)))
    return twins


def _composites(paste: _Paste) -> tuple[np.ndarray, np.ndarray]:
    """Crops, and the generated share of each of their patches."""
    random = np.random.default_rng(paste.seed)
    side = SHORTER_SIDE * random.uniform(0.7, 1.1)
    photo, donor = (load_picture(sample.path).image for sample in (paste.photo, paste.donor))
    photo, donor = (scaled(image, max(min(side, min(image.size)), SIDE) / min(image.size)) for image in (photo, donor))
    crops, masks = [], []
    for _ in range(_CROPS_OF_EACH):
        box, mask = _random_box(photo, random), _random_area(random)
        pasted = Image.composite(donor.crop(box if paste.twin else _random_box(donor, random)), photo.crop(box), mask)
        crops.append(np.asarray(randomly_compressed(pasted, random) if random.random() < 0.6 else pasted))
        masks.append(np.asarray(mask.reduce(PATCH)) / 255 if paste.donor.fake else np.zeros((GRID, GRID)))
    return np.stack(crops), np.stack(masks)


def _random_box(image: Image.Image, random: np.random.Generator) -> tuple[int, int, int, int]:
    left, top = (int(random.integers(length - SIDE + 1)) for length in image.size)
    return left, top, left + SIDE, top + SIDE


def _random_area(random: np.random.Generator) -> Image.Image:
    mask = Image.new("L", (SIDE, SIDE))
    draw = ImageDraw.Draw(mask)
    for _ in range(random.integers(1, 3)):
        centre, reach = random.uniform(0, SIDE, 2), random.uniform(35, 150, 2)
        shape = draw.ellipse if random.random() < 0.6 else draw.rectangle
        shape([*(centre - reach), *(centre + reach)], 255)
    return mask.filter(ImageFilter.GaussianBlur(int(random.choice([0, 1, 3, 6]))))


if __name__ == "__main__":
    # Workers can import a module, and not a program.
    from ganscope.trainers.backbone import area_map

    area_map.write_area_map(*map(Path, sys.argv[1:]))
