"""Training the map's head on pictures with pasted and redrawn areas. Run as a module: DATA FEATURES OUT"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from PIL import Image

from ganscope.engines.backbone.area_map import GRID, READING, AreaMapper, map_view, patch_features
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.devices import choose_device
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, prefixed
from ganscope.trainers.data.dataset import Sample, by_source, describe, fingerprint, list_data
from ganscope.trainers.data.pasting import Paste, ground_of, pasted
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.heads.examples import FOLDS, Labels
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.presets import Simulation
from ganscope.trainers.simulators.autoencoder import Autoencoder
from ganscope.trainers.simulators.pairs import save_pixels
from ganscope.trainers.simulators.simulation import simulate, train_simulators

_PASTES, _PASTES_A_FILE, _PATCHES_OF_A_CLASS = 3600, 200, 10
_OF_A_SOURCE, _ONE_GROUP_HELD_OUT_IN = 100, 5
_BY_AUTOGAN, _BY_AUTOENCODER = 330, 70
_REDRAWN_SIDE, _REDRAWN_GROUND_SIDES = 144, (260, 380)
_PLAN = Simulation(count=2, steps=400, patches=0, upsamplers=("transposed", "nearest"), snapshots=1)
_RECIPE = HeadRecipe(hidden=64, epochs=6, rate=5e-4, decay=2, dropout=0.3)
# Of held-out photos with a generated tenth. Few, since an edit that someone took care over is harder to find than these.
_CALIBRATION_PASTES, _MOST_MISSED = 300, 0.03


def write_area_map(data: Path, features: Path, out: Path) -> None:
    samples, device = list_data(data), choose_device("auto")
    training, held_out = _split_by_group(samples)
    pastes = [*_training_pastes(training), *_redrawn_pastes(training, features / "redrawn", device)]
    rows = _examples(pastes, features, device)
    labels = Labels(rows["labels"], rows["folds"], np.ones(rows["labels"].shape))
    arrays = prefixed("head.", finish(fit_head(rows["features"], labels, _RECIPE, device, 0)).arrays)
    views = [_view_of(paste)[0] for paste in _calibration_pastes(held_out)]
    peaks = [maps.foreign.max() for maps in AreaMapper(device, arrays).maps(views)]
    metadata = {
        "command": "python -m ganscope.trainers.backbone.area_map train features models/area-map.safetensors",
        "seed": "0",
        "data": describe(samples),
        "terms": "Non-commercial research only, as the images are.",
    }
    limit = np.array(np.quantile(peaks, _MOST_MISSED))
    write_whole(out, safetensors.numpy.save(arrays | {"stands_out_from": limit}, metadata))


def _split_by_group(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    some = [sample for group in by_source(samples) for sample in group[:_OF_A_SOURCE]]
    held_out = set(sorted({sample.group for sample in some})[::_ONE_GROUP_HELD_OUT_IN])
    return [one for one in some if one.group not in held_out], [one for one in some if one.group in held_out]


def _calibration_pastes(samples: list[Sample]) -> list[Paste]:
    draw = _drawing([sample for sample in samples if sample.fake or sample.family != "graphic"], 1)
    return [Paste(_PASTES + seed, draw(False), draw(True), (0.1, 0.1)) for seed in range(_CALIBRATION_PASTES)]


def _training_pastes(samples: list[Sample]) -> list[Paste]:
    """Real areas are pasted as often as generated ones, and into generated pictures too: a seam is no evidence."""
    draw = _drawing(samples, 0)
    return [Paste(seed, draw(seed % 7 < 2), draw(seed % 2 == 1) if seed % 5 else None) for seed in range(_PASTES)]


def _drawing(samples: list[Sample], seed: int) -> Callable[[bool], Sample]:
    random, classes = np.random.default_rng(seed), [[one for one in samples if one.fake == fake] for fake in (0, 1)]
    return lambda fake: classes[fake][random.integers(len(classes[fake]))]


def _redrawn_pastes(samples: list[Sample], folder: Path, device: torch.device) -> Iterator[Paste]:
    """Each area shows what it showed before, so only a simulator's traces set it apart."""
    photos = [one for one in samples if not one.fake and one.family in ("photo", "")]
    photos = sorted(photos, key=lambda one: one.key)[: _BY_AUTOGAN + _BY_AUTOENCODER]
    bank = finish(build_bank(folder / "photos.patches", photos, Cutting(128, density=8), 0))
    generators, autoencoder = cycle(finish(train_simulators(folder, bank, _PLAN, device, 0))), Autoencoder(device)
    for number, (photo, generator) in enumerate(zip(photos, generators, strict=False)):
        random = photo.random(4)
        ground = ground_of(photo, random, _REDRAWN_GROUND_SIDES)
        if min(ground.size) < _REDRAWN_SIDE:
            continue
        left, top = (int(random.integers(side - _REDRAWN_SIDE + 1)) for side in ground.size)
        box = (left, top, left + _REDRAWN_SIDE, top + _REDRAWN_SIDE)
        real, fake = (folder / f"{photo.key}.{suffix}" for suffix in ("real", "fake"))
        if not fake.exists():
            area = np.asarray(ground.crop(box))[None]
            save_pixels(real, np.asarray(ground))
            save_pixels(fake, (autoencoder.redraw(area) if number < _BY_AUTOENCODER else simulate(generator, area))[0])
        yield Paste(photo.key, replace(photo, path=real), replace(photo, path=fake, fake=True), box=box)


def _examples(pastes: list[Paste], folder: Path, device: torch.device) -> Arrays:
    """Kept in files of some pastes each, so that a stopped run resumes."""
    backbone, parts = Backbone(READING, device), []
    for start in range(0, len(pastes), _PASTES_A_FILE):
        some = pastes[start : start + _PASTES_A_FILE]
        path = folder / f"{fingerprint([paste.ground for paste in some], READING, some)}.areas"
        if not path.exists():
            write_whole(path, safetensors.numpy.save(_stacked([_patches_of(paste, backbone) for paste in some])))
        parts.append(safetensors.numpy.load_file(path))
    return _stacked(parts)


def _stacked(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _patches_of(paste: Paste, backbone: Backbone) -> Arrays:
    """Some from either side of the seam, and none on it. Their labels are `Maps`' fields."""
    random, (view, covered) = np.random.default_rng(paste.seed), _view_of(paste)
    sides = (np.flatnonzero(covered > 0.7), np.flatnonzero(covered < 0.1))
    chosen = np.concatenate([random.permutation(side)[:_PATCHES_OF_A_CLASS] for side in sides])
    foreign = covered.ravel()[chosen] > 0.5
    generated = np.where(foreign, bool(paste.donor and paste.donor.fake), paste.ground.fake)
    return {
        "features": patch_features(backbone, view[None])[0, chosen].half().cpu().numpy(),
        "labels": np.column_stack([generated, foreign]),
        "folds": np.full(len(chosen), paste.ground.key % FOLDS),
    }


def _view_of(paste: Paste) -> tuple[np.ndarray, np.ndarray]:
    """As a scan sees it, with the share of each patch that its area covers."""
    image, mask = pasted(paste)
    picture = Picture(image).standard()
    covered = picture.orientation.apply(mask).resize((GRID, GRID), Image.Resampling.BOX)
    return map_view(picture), np.asarray(covered) / 255


if __name__ == "__main__":
    write_area_map(*map(Path, sys.argv[1:]))
