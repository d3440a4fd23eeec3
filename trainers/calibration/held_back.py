"""An engine's logits on held-back images, under each condition and after everyday edits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass

import numpy as np
import torch
from PIL import Image

from ganscope.engines.finding import Engine
from ganscope.engines.jobs.parallel import map_in_threads
from ganscope.engines.jobs.progress import Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES
from ganscope.trainers.data.conditions import CONDITIONS, CORPUS_CONDITIONS, randomly_compressed
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.data.edits import EDITS

VARIANTS = (*CORPUS_CONDITIONS, "paper-resize", *EDITS)
_PREFIX = "held_back."
_MOST_EDITED_SIDE = 1024


@dataclass
class HeldBack:
    """One row an image and variant. A model file keeps these, so fusion and ROC curves need no images."""

    key: np.ndarray
    variant: np.ndarray
    source: np.ndarray
    unseen_source: np.ndarray
    fake: np.ndarray
    regime: np.ndarray
    logit: np.ndarray

    def arrays(self) -> Arrays:
        return prefixed(_PREFIX, asdict(self))

    @classmethod
    def of(cls, model: Model) -> "HeldBack":
        return cls(**model.arrays(_PREFIX))

    def rows(self, chosen: np.ndarray) -> "HeldBack":
        return HeldBack(**{name: column[chosen] for name, column in vars(self).items()})


def variants(sample: Sample, image: Image.Image, edits: int) -> Iterator[tuple[str, Image.Image]]:
    """The same for every engine, as each depends only on the sample's name."""
    for name in CORPUS_CONDITIONS:
        yield name, CONDITIONS[name](image, sample.random(0))
    image = scaled(image, min(1.0, _MOST_EDITED_SIDE / min(image.size)))
    if edits > 1:
        yield "paper-resize", CONDITIONS["paper-resize"](image, sample.random(0))
    for number, name in enumerate(sample.random(1).permutation(list(EDITS))[: 0 if sample.fake else edits]):
        random = sample.random(2, number)
        edited = EDITS[name](image, random)
        yield name, randomly_compressed(edited, random) if random.random() < 0.4 else edited


def score_held_back(
    engine: Engine,
    samples: list[Sample],
    counterparts: Callable[[Sample, Image.Image], Iterable[Image.Image]] = lambda *_: (),
) -> Work[HeldBack]:
    """`counterparts` makes simulated fakes of a real photo, where there are no others."""
    sources = sorted({sample.source for sample in samples})
    # A small folder makes up for its few photos with more edits of each.
    edits = min(len(EDITS), max(1, 1000 // max(len(samples), 1)))

    def score(sample: Sample) -> list[tuple[int, int, int, bool, bool, int, float]]:
        try:
            image = load_picture(sample.path).image
        except Problem:
            return []
        twin = Sample(sample.path, f"simulated/{sample.name}", sample.source, fake=True)
        rows = []
        for one, original in [(sample, image), *((twin, fake) for fake in counterparts(sample, image))]:
            for variant, changed in variants(one, original, edits):
                picture = Picture(changed)
                if (logit := engine.examine(picture).logit) is not None:
                    regime, source = REGIMES.index(picture.quality.regime), sources.index(one.source)
                    rows.append((one.key, VARIANTS.index(variant), source, one.unseen_source, one.fake, regime, logit))
        return rows

    scored = yield from map_in_threads("Scoring held-back images", score, samples, torch.get_num_threads())
    rows = [row for some in scored for row in some]
    if len({row[4] for row in rows}) < 2:
        raise Problem("Too few images are usable: some real and some generated ones must be left to hold back.")
    types = (np.int64, np.uint8, np.int32, np.bool_, np.bool_, np.uint8, np.float32)
    return HeldBack(*(np.array(column, dtype) for column, dtype in zip(zip(*rows, strict=True), types, strict=True)))
