"""Whole pictures with an edited area, and how their cells look."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from PIL import Image

from ganscope.engines.areas.look import GRID, READING, look_features, look_view
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.files import write_whole
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.models.file import Arrays
from ganscope.trainers.areas.editing import SIMULATED, Edited, Filling, untouched, with_area
from ganscope.trainers.data.conditions import box_anywhere, randomly_compressed, resized
from ganscope.trainers.data.dataset import Sample, fingerprint
from ganscope.trainers.heads.examples import FOLDS
from ganscope.trainers.simulators.autogan import Generator

_SHORTER_SIDES = (320, 900)
_EDITS_A_FILE, _CELLS_OF_A_CLASS = 200, 8


class Edit(NamedTuple):
    """An area within `shares` of the ground."""

    seed: int
    ground: Sample
    donor: Sample
    filling: Filling | None
    shares: tuple[float, float] = (0.04, 0.45)

    @property
    def generated(self) -> bool:
        return self.filling in SIMULATED or self.donor.fake


class Example(NamedTuple):
    """`covered` is the share of each cell that was edited."""

    picture: Picture
    covered: np.ndarray


def random_edits(
    samples: list[Sample], fillings: Sequence[Filling | None], count: int, fake_grounds: float, seed: int
) -> Iterator[Edit]:
    """Real areas are brought in as often as generated ones, and into generated pictures too."""
    classes = [[one for one in samples if one.fake == fake] for fake in (False, True)]
    for number, filling in enumerate(islice(cycle(fillings), count)):
        random = np.random.default_rng([seed, number])
        pools = (classes[fake] for fake in (random.random(2) < (fake_grounds, 0.5)).tolist())
        ground, donor = (pool[random.integers(len(pool))] for pool in pools)
        yield Edit(int(random.integers(2**62)), ground, donor, filling)


@dataclass(frozen=True)
class Editor:
    """`folder` keeps the cells' features."""

    simulators: Sequence[Generator]
    folder: Path

    def example(self, edit: Edit) -> Example:
        """As a scan sees it. Some are shrunk after the edit, and most are compressed."""
        random = np.random.default_rng(edit.seed)
        image, mask = self._edited(edit, random)
        if random.random() < 0.2:
            image = resized(image, random.uniform(min(max(256 / min(image.size), 0.4), 1), 1))
        picture = Picture(randomly_compressed(image, random) if random.random() < 0.6 else image).standard()
        covered = picture.orientation.apply(mask).resize((GRID, GRID), Image.Resampling.BOX)
        return Example(picture, np.asarray(covered) / 255)

    def _edited(self, edit: Edit, random: np.random.Generator) -> Edited:
        ground = _ground_of(edit.ground, random)
        if not edit.filling:
            return untouched(ground)
        donor = ground if edit.filling in SIMULATED else load_picture(edit.donor.path).image
        return with_area(ground, donor, edit.filling, random.uniform(*edit.shares), self.simulators, random)

    def rows(self, edits: list[Edit], backbone: Backbone) -> Arrays:
        """Kept in files of some edits each, so that a stopped run resumes."""
        parts = []
        for start in range(0, len(edits), _EDITS_A_FILE):
            some = edits[start : start + _EDITS_A_FILE]
            stem = fingerprint([edit.ground for edit in some], READING, [edit.seed for edit in some])
            if not (path := self.folder / f"{stem}.cells").exists():
                write_whole(path, safetensors.numpy.save(_stacked([self._cells(edit, backbone) for edit in some])))
            parts.append(safetensors.numpy.load_file(path))
        return _stacked(parts)

    def _cells(self, edit: Edit, backbone: Backbone) -> Arrays:
        """Some from either side of the area's edge, and none on it. Their labels are `Maps`' fields."""
        random, (picture, covered) = np.random.default_rng(edit.seed), self.example(edit)
        sides = (np.flatnonzero(covered > 0.7), np.flatnonzero(covered < 0.1))
        chosen = np.concatenate([random.permutation(side)[:_CELLS_OF_A_CLASS] for side in sides])
        foreign = covered.ravel()[chosen] > 0.5
        return {
            "features": look_features(backbone, look_view(picture)[None]).flatten(0, 2)[chosen].half().cpu().numpy(),
            "labels": np.column_stack([np.where(foreign, edit.generated, edit.ground.fake), foreign]),
            "folds": np.full(len(chosen), edit.ground.key % FOLDS),
        }


def _ground_of(sample: Sample, random: np.random.Generator) -> Image.Image:
    """Half are only cropped, and keep their own noise and their JPEG's grid."""
    picture, side = load_picture(sample.path), random.uniform(*_SHORTER_SIDES)
    if random.random() < 0.5:
        image = picture.reduced(min(picture.size) / side)
        return scaled(image, min(1.0, side / min(image.size)))
    image = picture.reduced(min(picture.size) / (1.4 * side))
    width, height = min(image.width, round(1.3 * side)), min(image.height, round(side))
    return image.crop(box_anywhere(image.size, width, height, random))


def _stacked(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
