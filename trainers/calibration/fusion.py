"""Fitting the rules that join engines, and measuring them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import combinations
from pathlib import Path

import numpy as np
import safetensors.numpy
from msgspec import structs

from ganscope.engines.examination import Part
from ganscope.engines.files import write_whole
from ganscope.engines.finding import Finding, engine_of
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.models.card import FUSION, Card, GeneratorOutcomes, Measured
from ganscope.engines.models.file import Model
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration
from ganscope.trainers.calibration.examining import examine_variants, held_back_rows
from ganscope.trainers.calibration.measuring import Decided, by_pixels, count_rates, held_back_rates, outcomes_of
from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, describe, list_data
from ganscope.trainers.evaluation.trials import Attempt, cached_trials
from ganscope.trainers.run import Run

# Thresholds rest on the rarest real pictures, and need more of them than of fakes.
_MOST_REALS_OF_A_SOURCE, _MOST_FAKES_OF_A_SOURCE = 120, 40
_MEASURED_ON = "test images that played no part in training or in setting a threshold"


def train_fusion(
    models: list[Model], run: Run, calibrate_on: Path | None = None, measure_on: Path | None = None
) -> Work[Model]:
    """Fitted on `calibrate_on`, or else on the logits that the models hold."""
    members = {engine: model for engine in ENGINES for model in models if model.card.kind == engine}
    if len(members) != len(models) or len(models) < 2:
        raise Problem("Fusion takes two or more models, each of a different engine.")
    models = list(members.values())
    if calibrate_on:
        samples = list_data(calibrate_on)
        kept = run.checkpoints(samples, [model.sha256 for model in models]).with_suffix(".rows")
        if not kept.exists():
            write_whole(kept, safetensors.numpy.save((yield from _rows_of(models, samples)).arrays()))
        rows, data = HeldBack.from_arrays(safetensors.numpy.load_file(kept)), describe(samples)
    elif len({model.card.data for model in models}) == 1:
        rows, data = _held_back_by_all(models), models[0].card.data
    else:
        raise Problem("These models were trained on different data. Name labelled folders with --calibrate-on.")
    if silent := members.keys() - set(map(engine_of, rows.logits)):
        raise Problem(f"The {' and '.join(sorted(silent))} engine judged none of the images, so it cannot be joined.")
    card = Card(
        kind=FUSION,
        name=run.name or run.out.stem,
        members={engine: model.sha256 for engine, model in members.items()},
        command=run.command,
        seed=run.seed,
        data=data,
        terms=models[0].card.terms,
    )
    own = [rule for model in models for rule in model.card.calibration]
    choices = list(_choices(list(members)))
    for done, engines in enumerate(choices):
        yield Progress("Fitting rules", done, len(choices))
        signals = [signal for signal in rows.logits if engine_of(signal) in engines]
        card.calibration.extend(calibrate(rows, signals))
        card.measured.extend(() if measure_on else held_back_rates(rows, signals, own))
    if measure_on:
        unmeasured = run.draft(card, {})
        settings = Settings((*models, unmeasured), tuple(ENGINES.values()), tuple(members), run.device)
        tests = list_data(measure_on)
        attempts = yield from cached_trials(run.work_folder, tests, CORPUS_CONDITIONS, settings, default_jobs())
        card = with_measurements(card, models, unmeasured, attempts)
    return run.save(card, {})


def with_measurements(card: Card, models: list[Model], fusion: Model, attempts: list[Attempt]) -> Card:
    """Rates for a scan with any choice of the engines, and outcomes by generator for one with all."""
    measured: list[Measured] = []
    for engines in _choices([model.card.kind for model in models]):
        calibration = Calibration.of([model for model in models if model.card.kind in engines], fusion)
        records = [by_pixels(_as_seen_by(engines, attempt.parts), calibration) for attempt in attempts]
        decided = [
            Decided(attempt.sample.key, attempt.sample.kind if attempt.sample.fake else "real", record)
            for attempt, record in zip(attempts, records, strict=True)
        ]
        measured += count_rates(engines, decided, _MEASURED_ON)
    return structs.replace(card, measured=measured, generators=_by_generator(attempts, records))


def _held_back_by_all(models: list[Model]) -> HeldBack:
    first, *others = sorted(models, key=_is_selective)
    rows = HeldBack.of(first)
    for model in others:
        rows = (rows.with_logits_of if _is_selective(model) else rows.joined)(HeldBack.of(model))
    return rows


def _is_selective(model: Model) -> bool:
    return ENGINES[model.card.kind].selective


def _rows_of(models: list[Model], samples: list[Sample]) -> Work[HeldBack]:
    """No engine judges a picture that it trained on. One that trained on all of them gives its out-of-fold logits."""
    sources = {sample.key: sample.source for sample in samples}
    stored, to_run, seen, data = [], [], set[str](), describe(samples)
    for model in models:
        trained = model.arrays("trained.").get("key", np.zeros(0, np.int64))
        trained = trained[np.isin(trained, list(sources))] if model.card.data == data else trained[:0]
        if len(trained) and np.isin(trained, (rows := HeldBack.of(model)).key).any():
            stored.append(rows)
            if not _is_selective(model):
                samples = _keeping(samples, np.isin([sample.key for sample in samples], rows.key))
        else:
            to_run.append((model, trained))
    for _, trained in to_run:
        samples = _keeping(samples, ~np.isin([sample.key for sample in samples], trained))
        seen |= {sources[key] for key in trained.tolist()}
    chosen = [
        replace(sample, unseen_source=sample.source not in seen)
        for group in by_source(samples)
        for sample in group[: _MOST_FAKES_OF_A_SOURCE if group[0].fake else _MOST_REALS_OF_A_SOURCE]
    ]
    examined = yield from examine_variants([model for model, _ in to_run], chosen, faces=True)
    return reduce(HeldBack.with_logits_of, stored, held_back_rows(examined))


def _keeping(samples: list[Sample], kept: np.ndarray) -> list[Sample]:
    return [sample for sample, keep in zip(samples, kept, strict=True) if keep]


def _choices(engines: list[str]) -> Iterator[tuple[str, ...]]:
    """The last is all of them."""
    return (choice for count in range(1, len(engines) + 1) for choice in combinations(engines, count))


def _as_seen_by(engines: tuple[str, ...], parts: list[Part]) -> list[Part]:
    """Faces are judged by themselves only in a scan with the engine that finds them."""
    chosen = [
        replace(part, examination=replace(part.examination, findings=_of(engines, part.examination.findings)))
        for part in parts
    ]
    finds_faces = any(part.examination.faces for part in chosen)
    return [part for part in chosen if finds_faces or not part.examination.of_a_face]


def _of(engines: tuple[str, ...], findings: dict[str, Finding]) -> dict[str, Finding]:
    return {engine: finding for engine, finding in findings.items() if engine in engines}


def _by_generator(attempts: list[Attempt], records: list[Record]) -> list[GeneratorOutcomes]:
    groups: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for (sample, condition, *_), record in zip(attempts, records, strict=True):
        if sample.fake:
            groups[sample.kind, sample.generator or sample.source][condition].append(record)
    return [
        GeneratorOutcomes(generator, kind, {condition: outcomes_of(some) for condition, some in conditions.items()})
        for (kind, generator), conditions in sorted(groups.items())
    ]
