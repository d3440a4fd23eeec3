"""Running the product over labelled images, under named conditions."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from ganscope.engines.jobs.parallel import map_in_processes
from ganscope.engines.jobs.progress import Work
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import open_evidence, read_image_bytes
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineName, Regime, Verdict
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CONDITIONS
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.data.edits import EDITS

CHANGES = CONDITIONS | EDITS


class Trial(Struct):
    """One image under one condition."""

    name: str
    source: str
    fake: bool
    condition: str
    verdict: Verdict | None
    score: float | None
    scores: dict[EngineName, float]
    logits: dict[EngineName, float]
    regime: Regime | None


class StoredFile(Struct):
    """How an image is stored: what a detector must not be reading."""

    fake: bool
    format: str
    width: int
    height: int
    size: int


class Trials(Struct):
    trials: list[Trial] = []
    files: list[StoredFile] = []
    unreadable: dict[str, str] = {}


def run_trials(samples: list[Sample], conditions: Sequence[str], settings: Settings, jobs: int) -> Work[Trials]:
    """From pixels alone: a generator's metadata would flatter the models."""
    gathered = Trials()
    attempt = partial(_try_sample, conditions=conditions, settings=settings)
    for some in (yield from map_in_processes("Evaluating", attempt, samples, jobs)):
        gathered.trials += some.trials
        gathered.files += some.files
        gathered.unreadable |= some.unreadable
    return gathered


def _try_sample(sample: Sample, conditions: Sequence[str], settings: Settings) -> Trials:
    from ganscope.engines.analysis import worker_analyser  # Only workers import torch.

    try:
        with open_evidence(sample.path) as file:
            data = read_image_bytes(file)
        decoded = decode_image(data)
    except Problem as problem:
        return Trials(unreadable={sample.name: str(problem)})
    image, trials = decoded.picture.image, []
    for condition in conditions:
        record = worker_analyser(settings).analyse_picture(
            sample.name, Picture(CHANGES[condition](image, sample.random(0)))
        )
        scores = {result.engine: result.score for result in record.engines if result.score is not None}
        logits = {result.engine: result.logit for result in record.engines if result.logit is not None}
        regime = record.quality.regime if record.quality else None
        trials.append(
            Trial(
                sample.name, sample.source, sample.fake, condition, record.verdict, record.score, scores, logits, regime
            )
        )
    return Trials(trials, [StoredFile(sample.fake, decoded.format, *image.size, len(data))])
