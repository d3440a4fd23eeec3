"""Training the heads on the frozen networks, and how their answers are joined."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import torch
from msgspec import to_builtins
from msgspec.structs import replace

from ganscope.engines.backbone.cascade import blended, join_name, joined
from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.backbone.views import VIEWS
from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.models.held_back import KINDS
from ganscope.trainers.calibration.rules import logistic
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.heads.examples import Examples, gather_examples
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.heads.pictures import WholePictures
from ganscope.trainers.run import Run

RECIPES = {
    "first": HeadRecipe(hidden=56, epochs=24, rate=6e-4, decay=2, dropout=0.3),
    "second": HeadRecipe(hidden=72, epochs=24, rate=6e-4, decay=2, dropout=0.3),
}
_VIEW_SETS = (("whole",), ("whole", "native"), ("whole", "half", "native"))
_LEAST_ROWS = 20
# The first network's answer stands below this share of each kind's fakes, and above all but this share of real rows.
_FAKES_DECIDED_LOW, _REALS_DECIDED_HIGH, _LEAST_DECIDED_HIGH = 0.06, 0.0002, 6.0
# By stage and view: a logit for each row and kind, which is NaN where the row lacks the view.
ViewLogits = dict[tuple[str, str], np.ndarray]


def train_backbone(samples: list[Sample], run: Run) -> Work[Model]:
    design = BackboneDesign()
    examples = yield from as_part(gather_examples(samples, run, WholePictures(design)), 0, 0.85)
    heads, logits = yield from as_part(fit_heads(examples, RECIPES, choose_device(run.device), run.seed), 0.85, 1)
    joins, ratios = fit_cascade(examples, logits)
    rows = examples.held_back({f"backbone.{kind}": ratios[:, column] for column, kind in enumerate(examples.kinds)})
    card = run.card("backbone", samples, preprocessing=to_builtins(replace(design, kinds=examples.kinds)))
    return run.save_calibrated(card, heads | joins, examples.trained, rows)


def fit_heads(
    examples: Examples, recipes: dict[str, HeadRecipe], device: torch.device, seed: int
) -> Work[tuple[Arrays, ViewLogits]]:
    arrays: Arrays = {}
    logits: ViewLogits = {}
    heads = list(product(recipes, VIEWS))
    for number, (stage, view) in enumerate(heads):
        among = examples.features.rows_with(f"{stage}.{view}")
        if (view == "whole" and len(among)) or _has_every_class(examples, among):
            fitting = fit_head(
                examples.features.column(f"{stage}.{view}"), examples.labels(among), recipes[stage], device, seed
            )
            fitted = yield from as_part(fitting, number / len(heads), (number + 1) / len(heads))
            arrays |= prefixed(f"{stage}.{view}.", fitted.arrays)
            logits[stage, view] = np.full((len(examples.samples), len(examples.kinds)), np.nan)
            logits[stage, view][among] = fitted.logits
    return arrays, logits


def fit_cascade(examples: Examples, logits: ViewLogits) -> tuple[Arrays, np.ndarray]:
    """The joins and the limits of what is decided, and each row's log ratios as a scan would give them."""
    design, arrays = BackboneDesign(), {}
    ratios = {stage: np.full((len(examples.samples), len(examples.kinds)), np.nan) for stage in RECIPES}
    for views, among in _rows_by_views(examples, logits):
        heads = [("first", view) for view in views[: design.first.most_views]]
        for stage, read in (("first", heads), ("second", [*heads, *product(["second"], views)])):
            evidence = np.stack([logits[head][among] for head in read], axis=1)
            arrays[join_name(stage, views)] = join = _fit_join(evidence, examples, among)
            unjoined = np.isnan(ratios[stage][among, 0])
            ratios[stage][among[unjoined]] = joined(evidence[unjoined], join)
    decided = _decided_limits(ratios["first"], examples)
    return arrays | {"decided": decided}, blended(ratios["first"], ratios["second"], decided)


def _rows_by_views(examples: Examples, logits: ViewLogits) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Each row goes with the most views that there are heads for, and enough pictures to join."""
    taken = np.zeros(len(examples.samples), bool)
    for views in reversed(_VIEW_SETS):
        heads = [*product(["first"], views[: BackboneDesign().first.most_views]), *product(["second"], views)]
        if all(head in logits for head in heads):
            among = np.flatnonzero(~taken & np.isfinite([logits[head][:, 0] for head in heads]).all(axis=0))
            if views == ("whole",):
                # Every picture has this view, so even data without small pictures gives a join for them.
                yield views, among if _has_every_class(examples, among) else examples.features.rows_with("first.whole")
            elif _has_every_class(examples, among):
                taken[among] = True
                yield views, among


def _has_every_class(examples: Examples, among: np.ndarray) -> bool:
    counts = np.bincount(examples.rows.kind[among[~examples.is_pair[among]]], minlength=len(KINDS))
    return bool(counts[[0, *map(KINDS.index, examples.kinds)]].min() >= _LEAST_ROWS)


def _fit_join(evidence: np.ndarray, examples: Examples, among: np.ndarray) -> np.ndarray:
    fake, collected = examples.rows.fake[among], ~examples.is_pair[among]
    columns = [
        np.append(*logistic(evidence[..., column], fake, weights * collected))
        for column, weights in enumerate(examples.weights(among).T)
    ]
    return np.column_stack(columns).astype(np.float32)


def _decided_limits(first: np.ndarray, examples: Examples) -> np.ndarray:
    kind = np.where(examples.is_pair, -1, examples.rows.kind.astype(int))
    low = [
        np.nanquantile(first[kind == KINDS.index(name), column], _FAKES_DECIDED_LOW)
        for column, name in enumerate(examples.kinds)
    ]
    high = np.nanquantile(first[kind == 0], 1 - _REALS_DECIDED_HIGH, axis=0)
    return np.array([np.minimum(low, 0), np.maximum(high, _LEAST_DECIDED_HIGH)], np.float32)
