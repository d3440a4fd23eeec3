"""Fitting the rules that join engines, from the held-back logits in their model files."""

from functools import reduce
from itertools import combinations
from pathlib import Path

import numpy as np

from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import Work
from ganscope.engines.models.file import Card, Model, Rule
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineName, ErrorRates
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.trainers.calibration.held_back import VARIANTS, HeldBack
from ganscope.trainers.calibration.rules import calibrate, count_errors
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.data.dataset import list_data
from ganscope.trainers.evaluation.trials import Trial, run_trials
from ganscope.trainers.run import Run

_LEAST_MEASURED = 50


def train_fusion(models: list[Model], run: Run, measure_on: Path | None = None) -> Work[Model]:
    members = {engine: model for engine in ENGINES for model in models if model.card.kind == engine}
    if len(members) != len(ENGINES) or len(models) != len(ENGINES) or len({model.card.data for model in models}) != 1:
        raise Problem("Fusion takes one model for each engine, all trained on the same data with the same --hold-out.")
    held_back = {engine: HeldBack.of(model) for engine, model in members.items()}
    rules = [
        rule
        for count in range(1, len(members) + 1)
        for engines in combinations(members, count)
        for rule in _fit({engine: held_back[engine] for engine in engines})
    ]
    card = Card(
        kind="fusion",
        name=run.name or run.out.stem,
        calibration=rules,
        members={engine: model.sha256 for engine, model in members.items()},
        command=run.command,
        seed=run.seed,
        data=models[0].card.data,
        terms=models[0].card.terms,
    )
    fusion = run.save(card, {})
    if measure_on:
        settings = Settings((*models, fusion), device=run.device)
        measured = yield from run_trials(list_data(measure_on), CORPUS_CONDITIONS, settings, default_jobs())
        for rule in rules:
            rule.rates = _measured_rates(rule, measured.trials) or rule.rates
    return run.save(card, {})


def _measured_rates(rule: Rule, trials: list[Trial]) -> ErrorRates | None:
    """On the images where this rule would decide: those of its regime, and that all its engines judged."""
    ratios: dict[bool, list[float]] = {False: [], True: []}
    for trial in trials:
        if trial.regime == rule.regime and trial.logits.keys() >= rule.weights.keys():
            ratios[trial.fake].append(rule.log_ratio(trial.logits))
    if min(map(len, ratios.values())) < _LEAST_MEASURED:
        return None
    return count_errors(
        np.array(ratios[False]),
        np.array(ratios[True]),
        rule.accuse_from,
        rule.clear_below,
        "test images that played no part in training, each as stored and recompressed",
    )


def _fit(held_back: dict[EngineName, HeldBack]) -> list[Rule]:
    """On the rows that every one of these engines judged."""
    names = {engine: rows.key * len(VARIANTS) + rows.variant for engine, rows in held_back.items()}
    common = reduce(np.intersect1d, names.values())
    joined = {
        engine: rows.rows(np.intersect1d(names[engine], common, return_indices=True)[1])
        for engine, rows in held_back.items()
    }
    rows = next(iter(joined.values()))
    if rows.fake.all() or not rows.fake.any():
        raise Problem(f"The {' and '.join(held_back)} models share no held-back images of both classes.")
    return calibrate({engine: some.logit for engine, some in joined.items()}, rows)
