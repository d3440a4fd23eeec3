"""Fitting a backbone model's face heads again, from the features of faces alone. Run as a module: DATA FEATURES MODEL"""

import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from ganscope.engines.backbone.cascade import blended
from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import Work, finish
from ganscope.engines.models.file import Model, read_model
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.record import REGIMES
from ganscope.trainers.backbone.training import RECIPES, fit_heads, fit_joins
from ganscope.trainers.data.dataset import Sample, list_data
from ganscope.trainers.heads.examples import Examples
from ganscope.trainers.heads.extraction import extract
from ganscope.trainers.run import Run


def refit_faces(model: Model, samples: list[Sample], run: Run) -> Work[Model]:
    """On the pictures in which its training found a face. All else in the model stays as it is."""
    design, arrays = msgspec.convert(model.card.preprocessing, BackboneDesign), model.arrays()
    rows, device = HeldBack.of(model), choose_device(run.device)
    is_face = rows.regime == REGIMES.index("face")
    with_faces = set(rows.key[is_face].tolist())
    chosen = [sample for sample in samples if sample.key in with_faces]
    examples = Examples((yield from extract(run.features_folder(), chosen, 0, design, device)), 0)
    heads, logits = yield from fit_heads(examples, RECIPES, device, run.seed)
    joins, first, second = fit_joins(examples, logits)
    ratio_of = dict(zip(examples.rows.key.tolist(), blended(first, second, arrays["decided"]), strict=True))
    ratios = np.column_stack([rows.logits[f"backbone.{kind}"] for kind in design.kinds])
    ratios[is_face] = [ratio_of.get(key, np.full(len(design.kinds), np.nan)) for key in rows.key[is_face].tolist()]
    rows = replace(rows, logits={f"backbone.{kind}": ratios[:, column] for column, kind in enumerate(design.kinds)})
    card = msgspec.structs.replace(model.card, name=run.name, command=f"{model.card.command} && {run.command}")
    keys = set(arrays["trained.key"].tolist())
    return run.save_calibrated(card, arrays | heads | joins, [one for one in samples if one.key in keys], rows)


if __name__ == "__main__":
    data, features, path = map(Path, sys.argv[1:])
    whole = read_model(path)
    command = f"python -m ganscope.trainers.backbone.faces {' '.join(sys.argv[1:])}"
    finish(refit_faces(whole, list_data(data), Run(path, command, f"{whole.card.name}.1", features=features)))
