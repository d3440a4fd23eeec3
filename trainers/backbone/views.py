"""Frozen features of many random views of the training images."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from PIL import Image

from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.view import backbone_view, small_copy
from ganscope.engines.files import write_whole
from ganscope.engines.finding import MIN_SIDE
from ganscope.engines.jobs.parallel import map_in_threads
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.models.file import Arrays
from ganscope.engines.problems import Problem
from ganscope.trainers.data.artwork import random_artwork
from ganscope.trainers.data.conditions import Change, randomly_compressed, shrunk
from ganscope.trainers.data.dataset import Sample, by_source
from ganscope.trainers.data.edits import randomly_edited

_DENSITY = 32
_MOST_VIEWS = 5
_MOST_EDITED = 250
_MOST_REDRAWN = 50
_CHUNK = 500


def extract_views(folder: Path, backbone: Backbone, samples: list[Sample], seed: int) -> Work[Arrays]:
    """`features`, `fake`, `encoding` and `key` of about 32 √n views for each source of n images.

    More views follow that are all edited, and all of real photos: those are the hardest to tell from fakes.
    """
    views: dict[Sample, range] = {}
    for group in by_source(samples):
        wanted = min(round(_DENSITY * math.sqrt(len(group))), _MOST_VIEWS * len(group))
        views |= {sample: range(len(range(index, wanted, len(group)))) for index, sample in enumerate(group[:wanted])}
    edited = _one_more_view_of_reals(views, _MOST_EDITED, _MOST_VIEWS)
    chunks = yield from as_part(_extract(folder / "views", backbone, views, _random_view, seed), 0, 0.85)
    chunks += yield from as_part(_extract(folder / "edited", backbone, edited, _edited_view, seed), 0.85, 1)
    return _joined(chunks)


def extract_artworks(folder: Path, backbone: Backbone, samples: list[Sample], seed: int) -> Work[Arrays]:
    """The same arrays, of real photos redrawn as artworks."""
    views = _one_more_view_of_reals(samples, _MOST_REDRAWN, _MOST_VIEWS + 1)
    return _joined((yield from _extract(folder / "artworks", backbone, views, _artwork_view, seed)))


def _one_more_view_of_reals(samples: Iterable[Sample], most: int, number: int) -> dict[Sample, range]:
    """For up to `most` real photos a source. The view's `number` seeds it apart from the photo's other views."""
    return {one: range(number, number + 1) for group in by_source(samples) for one in group[:most] if not one.fake}


def _joined(chunks: list[Arrays]) -> Arrays:
    if not chunks:
        raise Problem(f"No image is usable: each needs sides of {MIN_SIDE} px.")
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def _extract(
    stem: Path, backbone: Backbone, views: dict[Sample, range], change: Change, seed: int
) -> Work[list[Arrays]]:
    def extract(sample: Sample) -> list[tuple[np.ndarray, bool, int, int]]:
        try:
            image = load_picture(sample.path).image
        except Problem:
            return []
        rows = []
        for number in views[sample] if min(image.size) >= MIN_SIDE else ():
            small = Picture(Image.fromarray(small_copy(Picture(change(image, sample.random(seed, number))))))
            features = backbone.features(backbone_view(small)).half().cpu().numpy()
            grid_visible = small.quality.compression != "none"
            rows.append((features, sample.fake, 2 * grid_visible + (min(image.size) > 320), sample.key))
        return rows

    ordered = sorted(views, key=lambda sample: sample.key)
    chunks = []
    for start in range(0, len(ordered), _CHUNK):
        path = Path(f"{stem}-{start}.features")
        if not path.exists():
            work = map_in_threads(
                "Extracting features", extract, ordered[start : start + _CHUNK], torch.get_num_threads()
            )
            extracted = yield from as_part(work, start / len(ordered), min(1, (start + _CHUNK) / len(ordered)))
            columns = zip(*(row for rows in extracted for row in rows), strict=True)
            arrays = {
                name: np.array(column)
                for name, column in zip(("features", "fake", "encoding", "key"), columns, strict=False)
            }
            write_whole(path, safetensors.numpy.save(arrays))
        if chunk := safetensors.numpy.load_file(path):
            chunks.append(chunk)
    return chunks


def _artwork_view(image: Image.Image, random: np.random.Generator) -> Image.Image:
    artwork = random_artwork(image, random)
    return randomly_compressed(artwork, random) if random.random() < 0.7 else artwork


def _edited_view(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return _random_view(image, random, edit=True)


def _random_view(image: Image.Image, random: np.random.Generator, edit: bool = False) -> Image.Image:
    image = scaled(image, min(1.0, 1024 / min(image.size)))
    if random.random() < 0.35:
        # Framing differs by source, so it must not be what the head learns.
        side = max(min(*image.size, 224), int(min(image.size) * random.uniform(0.55, 1)))
        left, top = (int(random.integers(length - side + 1)) for length in image.size)
        image = image.crop((left, top, left + side, top + side))
    if random.random() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if random.random() < 0.2 or edit:
        image = randomly_edited(image, random)
    chance = random.random()
    if chance < 0.3:
        return randomly_compressed(image, random)
    return randomly_compressed(shrunk(image), random) if chance < 0.65 else image
