"""The jobs behind the wizards: the command line's training, with the model stored and summed up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ganscope.engines.files import user_folder
from ganscope.engines.jobs.progress import Work
from ganscope.engines.models.file import Model
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.models.store import SUFFIX, choose_model, import_model, rename_model
from ganscope.trainers.backbone.lessons import Taught
from ganscope.trainers.data.dataset import Sample, list_folder, list_labelled
from ganscope.trainers.evaluation.results import Estimate
from ganscope.trainers.presets import Recipe
from ganscope.trainers.run import Run

# The window imports this module, so whatever needs torch or scikit-learn is imported inside the jobs.


@dataclass
class Trained:
    """The counts are of held-back pictures, each judged by thresholds that the others set."""

    model: Model
    roc: tuple[list[float], list[float]]
    auroc: Estimate | None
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


def teach(examples: Path, reals: Path, run: Run) -> Work[Taught]:
    """The model stays out of the store until it is kept."""
    from ganscope.trainers.backbone.teaching import teach

    return (yield from teach(list_folder(examples, fake=True), list_folder(reals, fake=False), run))


def autoencoder(photos: list[Sample], run: Run) -> Work[Taught]:
    from ganscope.trainers.simulators.autoencoder_lesson import teach_autoencoder

    return (yield from teach_autoencoder(photos, run))


def keep(taught: Taught, name: str, use: bool) -> Model:
    model = rename_model(import_model(taught.model.path), name)
    taught.model.path.unlink()
    if use:
        choose_model(model)
    return model


def _stored(trained: Model) -> Trained:
    """Stored at once, so that closing the wizard on its last page loses nothing."""
    from ganscope.trainers.calibration.measuring import cross_validated
    from ganscope.trainers.evaluation import metrics

    model = import_model(trained.path)
    trained.path.unlink()
    once = {one.key: one for one in cross_validated(HeldBack.of(model))}.values()
    reals, fakes = ([one.record for one in once if (one.kind != "real") == fake] for fake in (False, True))
    real, fake = (np.array([record.score for record in some]) for some in (reals, fakes))
    accused = [(sum(record.verdict == "likely_generated" for record in some), len(some)) for some in (reals, fakes)]
    return Trained(model, metrics.roc(real, fake) if reals and fakes else ([], []), metrics.auroc(real, fake), *accused)
