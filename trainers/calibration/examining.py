"""Running engines over the variants of images that they did not train on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from ganscope.engines.examination import Examination
from ganscope.engines.examiner import Examiner
from ganscope.engines.jobs.parallel import map_in_processes
from ganscope.engines.jobs.progress import Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Model
from ganscope.engines.models.held_back import KINDS, HeldBack
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES, Quality
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.trainers.data.dataset import Sample, processes_for
from ganscope.trainers.data.handling import CUT_OUTS, FACE, VARIANTS, face_variants, variant_count, variants


class Examined(NamedTuple):
    sample: Sample
    variant: str
    examination: Examination


def examine_variants(models: Sequence[Model], samples: list[Sample], faces: bool = False) -> Work[list[Examined]]:
    """On the cores, each of which would only wait for a shared GPU with engines as small as those that train here."""
    kinds = tuple(model.card.kind for model in models)
    settings = Settings(tuple(models), tuple(ENGINES[kind] for kind in kinds), kinds, "cpu")
    examine = partial(_examine_sample, settings=settings, count=variant_count(len(samples)), faces=faces)
    examined = yield from map_in_processes("Scoring held-back images", examine, samples, processes_for(len(samples)))
    return [one for some in examined for one in some]


@cached(LRUCache(1), key=lambda settings: tuple(model.sha256 for model in settings.models))
def _examiner_for(settings: Settings) -> Examiner:
    return Examiner(settings)


def _examine_sample(sample: Sample, settings: Settings, count: int, faces: bool) -> list[Examined]:
    try:
        image = load_picture(sample.path).image
    except Problem:
        return []
    examiner = _examiner_for(settings)
    images = chain(variants(sample, image, count), islice(face_variants(sample, image), 1) if faces else ())
    examined = (
        Examined(sample, name, examiner.examine(Picture(changed), "face" if name == FACE else None))
        for name, changed in images
    )
    return [one for one in examined if not one.examination.unfit]


def held_back_rows(examined: list[Examined]) -> HeldBack:
    rows = describe_rows([(sample, variant, examination.quality) for sample, variant, examination in examined])
    found = [one.examination.logits for one in examined]
    signals = sorted({signal for logits in found for signal in logits})
    columns = {signal: np.array([logits.get(signal, np.nan) for logits in found], np.float32) for signal in signals}
    return replace(rows, logits=columns)


def describe_rows(rows: Sequence[tuple[Sample, str, Quality]]) -> HeldBack:
    """Rows without logits."""
    if not rows:
        raise Problem("Too few images are usable: some real and some generated ones must be left to hold back.")
    samples, names, qualities = zip(*rows, strict=True)

    def numbered(attribute: str) -> np.ndarray:
        return np.unique([getattr(sample, attribute) for sample in samples], return_inverse=True)[1].astype(np.int16)

    regimes = ["face" if name in CUT_OUTS else quality.regime for name, quality in zip(names, qualities, strict=True)]
    return HeldBack(
        key=np.array([sample.key for sample in samples], np.int64),
        variant=np.array(list(map(VARIANTS.index, names)), np.uint8),
        source=numbered("source"),
        family=numbered("family"),
        generator=numbered("generator"),
        unseen_source=np.array([sample.unseen_source for sample in samples]),
        kind=np.array([KINDS.index(sample.kind) if sample.fake else 0 for sample in samples], np.uint8),
        regime=np.array(list(map(REGIMES.index, regimes)), np.uint8),
        heavily_compressed=np.array([quality.compression == "heavy" for quality in qualities]),
        logits={},
    )
