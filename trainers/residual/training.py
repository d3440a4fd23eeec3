"""Training the head on the noise's statistics."""

import numpy as np

from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.models.file import Model, prefixed
from ganscope.engines.record import REGIMES
from ganscope.engines.residual.statistics import MOST_SIDE
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.heads.examples import Examples, gather_examples
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.heads.pictures import WholePictures
from ganscope.trainers.run import Run

RECIPE = HeadRecipe(hidden=256, epochs=20, rate=3e-3, decay=0.3, dropout=0.1)
_LEAST_REALS = 100


def train_residual(samples: list[Sample], run: Run) -> Work[Model]:
    examples = yield from as_part(gather_examples(samples, run, WholePictures()), 0, 0.9)
    among = np.arange(len(examples.samples))
    fitting = fit_head(
        examples.features.column("noise"), examples.labels(among), RECIPE, choose_device(run.device), run.seed
    )
    head = yield from as_part(fitting, 0.9, 1)
    rows = examples.held_back(
        {f"residual.{kind}": head.logits[:, column] for column, kind in enumerate(examples.kinds)}
    )
    card = run.card("residual", samples, preprocessing={"kinds": examples.kinds, "most_side": MOST_SIDE})
    arrays = prefixed("head.", head.arrays) | {"reference.peak_limits": _peak_limits(examples)}
    return run.save_calibrated(card, arrays, examples.trained, rows)


def _peak_limits(examples: Examples) -> np.ndarray:
    """For each regime and place in the spectrum: heights that 99 of 100 real pictures pass at no place."""
    grids, rows = examples.features.column("grid_db").astype(np.float32), examples.rows
    limits = np.full((len(REGIMES), *grids.shape[1:]), np.inf, np.float32)
    for regime in range(len(REGIMES)):
        if len(real := grids[~rows.fake & (rows.regime == regime)]) >= _LEAST_REALS:
            usual = np.quantile(real, 0.99, axis=0)
            limits[regime] = usual + np.quantile((real - usual).max(axis=(1, 2)), 0.99)
    return limits
