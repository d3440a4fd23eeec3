"""Training the head on faces."""

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace

from ganscope.engines.devices import choose_device
from ganscope.engines.faces.description import LOCATOR
from ganscope.engines.faces.detector import FaceDesign
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.models.card import GAN
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import Model, prefixed
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.faces.rows import STAGE, VIEW, Faces
from ganscope.trainers.heads.examples import gather_examples
from ganscope.trainers.heads.ridge import fit_ridge
from ganscope.trainers.run import Run

# Today's generators show fewer faces, and more kinds of them. Unlabelled fakes are taken to be as varied.
_PENALTY_FOR_GANS, _PENALTY = 0.15, 0.4


def train_faces(samples: list[Sample], run: Run) -> Work[Model]:
    DOWNLOADS[LOCATOR].require()
    design = FaceDesign()
    examples = yield from as_part(gather_examples(samples, run, Faces(design.reading)), 0, 0.9)
    features, labels = examples.features.column(f"{STAGE}.{VIEW}"), examples.labels(np.arange(len(examples.samples)))
    penalties = [_PENALTY_FOR_GANS if kind == GAN else _PENALTY for kind in examples.kinds]
    head = yield from as_part(fit_ridge(features, labels, penalties, choose_device(run.device)), 0.9, 1)
    rows = examples.held_back({f"faces.{kind}": head.logits[:, column] for column, kind in enumerate(examples.kinds)})
    card = run.card("faces", samples, preprocessing=to_builtins(replace(design, kinds=examples.kinds)))
    return run.save_calibrated(card, prefixed("head.", head.arrays), examples.trained, rows)
