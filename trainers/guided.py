"""The jobs behind the wizards: the command line's training, with the model stored and summed up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ganscope.engines.files import user_folder
from ganscope.engines.jobs.progress import Work
from ganscope.engines.models.file import Model
from ganscope.engines.models.store import SUFFIX, import_model
from ganscope.trainers.data.dataset import Sample, list_labelled
from ganscope.trainers.presets import Recipe
from ganscope.trainers.run import Run

# The window imports this module, so whatever needs torch or scikit-learn is imported inside the jobs.


@dataclass
class Trained:
    model: Model
    roc: tuple[list[float], list[float]]
    auroc: float
    false_alarms: tuple[int, int]
    detections: tuple[int, int]


def guided_run(kind: str, name: str, command: str, device: str = "auto") -> Run:
    return Run(user_folder("training") / f"{kind}{SUFFIX}", command, name, device=device)


def has_unfinished(kind: str) -> bool:
    return guided_run(kind, "", "").work_folder.exists()


def simulator(photos: list[Sample], recipe: Recipe, run: Run) -> Work[Trained]:
    from ganscope.trainers.spectrum.training import train_spectrum

    return _stored((yield from train_spectrum(photos, recipe, run)))


def landmarks(real: Path, fake: Path, locator: str, run: Run) -> Work[Trained]:
    from ganscope.trainers.landmarks.training import train_landmarks

    return _stored((yield from train_landmarks(list_labelled(real, fake), locator, run)))


def _stored(trained: Model) -> Trained:
    """Stored at once, so that closing the wizard on its last page loses nothing."""
    from ganscope.trainers.calibration.held_back import HeldBack
    from ganscope.trainers.evaluation import metrics

    model = import_model(trained.path)
    trained.path.unlink()
    rows = HeldBack.of(model)
    rules = [model.card.calibration[regime] for regime in rows.regime]
    excess = np.array(
        [
            rule.log_ratio(dict.fromkeys(rule.weights, logit)) - rule.accuse_from
            for rule, logit in zip(rules, rows.logit, strict=True)
        ]
    )
    real, fake = excess[~rows.fake], excess[rows.fake]
    area = metrics.auroc(real, fake)
    return Trained(
        model,
        metrics.roc(real, fake),
        area.value if area else 0.5,
        (int((real >= 0).sum()), len(real)),
        (int((fake >= 0).sum()), len(fake)),
    )
