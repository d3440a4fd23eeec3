"""Running the product over labelled images, under named conditions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from ganscope.engines.areas import AREA_MAP
from ganscope.engines.examination import Part
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.parallel import map_in_processes
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import hash_file, open_evidence, read_image_bytes
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.card import FUSION
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CONDITIONS
from ganscope.trainers.data.dataset import Sample, fingerprint
from ganscope.trainers.data.edits import EDITS

CHANGES = CONDITIONS | EDITS
# Enough to repay the start of a lot's workers, and the same on any machine, so that each can use another's lots.
_FILES_A_LOT = 400


class StoredFile(NamedTuple):
    """How an image is stored: what a detector must not be reading."""

    format: str
    width: int
    height: int
    size: int


class Attempt(NamedTuple):
    """One image under one condition, examined and not yet decided."""

    sample: Sample
    condition: str
    parts: list[Part]
    stored: StoredFile


def run_trials(
    samples: list[Sample], conditions: Sequence[str], settings: Settings, jobs: int
) -> Work[tuple[list[Attempt], dict[str, str]]]:
    """The attempts, and why each other file is unreadable. From pixels alone: metadata would flatter the models."""
    attempt = partial(_try_sample, conditions=conditions, settings=settings)
    answers = yield from map_in_processes("Evaluating", attempt, samples, jobs, settings)
    unreadable = {sample.name: cause for sample, cause in zip(samples, answers, strict=True) if isinstance(cause, str)}
    return [one for some in answers if not isinstance(some, str) for one in some], unreadable


def cached_trials(
    folder: Path, samples: list[Sample], conditions: Sequence[str], settings: Settings, jobs: int
) -> Work[list[Attempt]]:
    """Kept in `folder`, in lots, so that a stopped run resumes.

    The map counts, and so do the fusion's rules, which say what it searches.
    """
    engines = [settings.by_kind[engine].sha256 for engine in settings.engines]
    engines.append(hash_file(AREA_MAP))
    rules = settings.by_kind[FUSION].card.calibration
    attempts = []
    for start in range(0, len(samples), _FILES_A_LOT):
        lot = samples[start : start + _FILES_A_LOT]
        path = folder / f"trials-{fingerprint(lot, engines, rules, list(conditions))}.msgpack"
        if not path.exists():
            stretch = start / len(samples), (start + len(lot)) / len(samples)
            made, _ = yield from as_part(run_trials(lot, conditions, settings, jobs), *stretch)
            write_whole(path, msgspec.msgpack.encode([(one.sample.name, *one[1:]) for one in made]))
        named = {sample.name: sample for sample in lot}
        stored = msgspec.msgpack.decode(path.read_bytes(), type=list[tuple[str, str, list[Part], StoredFile]])
        attempts += [Attempt(named[name], condition, parts, file) for name, condition, parts, file in stored]
    return attempts


def _try_sample(sample: Sample, conditions: Sequence[str], settings: Settings) -> list[Attempt] | str:
    from ganscope.engines.analysis import worker_analyser  # Only workers import torch.

    try:
        with open_evidence(sample.path) as file:
            data = read_image_bytes(file)
        decoded = decode_image(data)
    except Problem as problem:
        return str(problem)
    image = decoded.picture.image
    stored = StoredFile(decoded.format, *image.size, len(data))
    attempts = []
    for condition in conditions:
        parts = worker_analyser(settings).parts_of(Picture(CHANGES[condition](image, sample.random(0))))
        attempts.append(Attempt(sample, condition, list(map(_without_tiles, parts)), stored))
    return attempts


def _without_tiles(part: Part) -> Part:
    """They decide nothing, and would be most of a trial's size."""
    findings = {engine: replace(finding, spectrum=None) for engine, finding in part.examination.findings.items()}
    return replace(part, examination=replace(part.examination, findings=findings))
