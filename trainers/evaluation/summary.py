"""Summing trials up: overall, by engine, by group of generators and by source."""

from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ganscope.engines.files import printable
from ganscope.engines.jobs.progress import Work
from ganscope.engines.problems import Problem
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration
from ganscope.trainers.calibration.bounds import cllr
from ganscope.trainers.calibration.measuring import by_pixels
from ganscope.trainers.data.dataset import list_data
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.evaluation.results import ConditionResult, Estimate, Evaluation, Line, Trial
from ganscope.trainers.evaluation.trials import Attempt, run_trials


def evaluate(
    data: Path, conditions: Sequence[str], settings: Settings, jobs: int, groups: dict[str, list[str]] | None = None
) -> Work[Evaluation]:
    """`groups` names sets of fake sources, each by a list of patterns."""
    attempts, unreadable = yield from run_trials(list_data(data), conditions, settings, jobs)
    if len({attempt.sample.fake for attempt in attempts}) < 2:
        raise Problem("Evaluation needs readable images in both real/ and fake/.")
    trials = [decided_trial(attempt, settings.calibration) for attempt in attempts]
    results = [
        summarise(condition, [trial for trial in trials if trial.condition == condition], groups or {})
        for condition in conditions
    ]
    storage = _storage_auroc([attempt for attempt in attempts if attempt.condition == conditions[0]])
    return Evaluation(printable(data), settings.used, results, storage, unreadable, trials)


def decided_trial(attempt: Attempt, calibration: Calibration) -> Trial:
    sample, record = attempt.sample, by_pixels(attempt.parts, calibration)
    return Trial(
        sample.name,
        sample.source,
        sample.fake,
        attempt.condition,
        record.verdict,
        record.score,
        {result.engine: result.score for result in record.engines if result.score is not None},
        {result.engine: result.logit for result in record.engines if result.logit is not None},
        record.quality.regime if record.quality else None,
        record.likelihood_ratio,
        sample.family,
        sample.generator,
    )


def summarise(condition: str, trials: list[Trial], groups: dict[str, list[str]]) -> ConditionResult:
    reals, fakes = ([trial for trial in trials if trial.fake == label] for label in (False, True))
    real, fake = _scores(reals), _scores(fakes)

    def line(name: str, label: bool, some: list[Trial]) -> Line:
        verdicts = np.array([trial.verdict for trial in some], object)
        area = metrics.auroc(real, _scores(some)) if label else None
        return Line(
            name,
            label,
            len(some),
            metrics.share(verdicts == "likely_generated"),
            metrics.share(verdicts == "no_artifacts_found"),
            area,
        )

    grouped = {
        name: [trial for trial in fakes if any(fnmatch(trial.source, pattern) for pattern in patterns)]
        for name, patterns in groups.items()
    }
    accused = [np.mean([trial.verdict == "likely_generated" for trial in some]) for some in (reals, fakes)]
    return ConditionResult(
        condition,
        metrics.auroc(real, fake),
        metrics.average_precision(real, fake),
        float(1 - accused[0] + accused[1]) / 2,
        metrics.detections_at(real, fake),
        metrics.calibration_error(real, fake),
        cllr(*(np.log([trial.likelihood_ratio or 1 for trial in some]) for some in (reals, fakes))),
        {
            engine: metrics.auroc(
                *(np.array([t.scores[engine] for t in some if engine in t.scores]) for some in (reals, fakes))
            )
            for engine in ENGINES
        },
        [
            line("all real", False, reals),
            line("all generated", True, fakes),
            *(line(name, True, some) for name, some in grouped.items()),
            *(
                line(family, label, [trial for trial in trials if (trial.fake, trial.family) == (label, family)])
                for label, family in sorted({(trial.fake, trial.family) for trial in trials if trial.family})
            ),
        ],
        [
            line(source, label, [trial for trial in trials if (trial.fake, trial.source) == (label, source)])
            for label, source in sorted({(trial.fake, trial.source) for trial in trials})
        ],
        metrics.roc(real, fake),
    )


def _scores(trials: list[Trial]) -> np.ndarray:
    """An image that no engine judged counts as no evidence either way; dropping it would flatter the models."""
    return np.array([0.5 if trial.score is None else trial.score for trial in trials])


def _storage_auroc(attempts: list[Attempt]) -> Estimate | None:
    """What a classifier scores that sees only format, dimensions and bytes a pixel, by 5-fold cross-validation."""
    fake, files = np.array([attempt.sample.fake for attempt in attempts]), [attempt.stored for attempt in attempts]
    if min(fake.sum(), (~fake).sum()) < 5:
        return None
    formats = np.unique([file.format for file in files], return_inverse=True)[1]
    traits = np.column_stack(
        [formats, [(file.width, file.height, file.size / file.width / file.height) for file in files]]
    )
    forest = RandomForestClassifier(30, min_samples_leaf=3, random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = cross_val_predict(forest, traits, fake, cv=folds, method="predict_proba")[:, 1]
    return metrics.auroc(scores[~fake], scores[fake])
