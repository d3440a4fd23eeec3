"""A linear head by ridge regression. On few pictures it finds faint directions that gradient steps do not reach."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from ganscope.engines.jobs.progress import Progress, Work
from ganscope.trainers.heads.examples import Labels
from ganscope.trainers.heads.fitting import Fitted, standardised, weights_by_head

_STEPS = 120
# The bias is the weight of a constant feature, which is large so that the penalty hardly binds it.
_CONSTANT = 5.0


def fit_ridge(stored: np.ndarray, labels: Labels, penalties: Sequence[float], device: torch.device) -> Work[Fitted]:
    """With a penalty for each kind. Conjugate gradients solve for all rows, and without each fold, side by side."""
    rows, mean, deviation = standardised(stored, device)
    rows = functional.pad(rows, (0, 1), value=_CONSTANT).float()
    fake, folds = (torch.from_numpy(column).to(device) for column in (labels.fake, labels.folds))
    by_head = weights_by_head(torch.from_numpy(labels.weights).float().to(device), fake.view(-1, 1, 1), folds)
    weights, penalty = by_head.flatten(1), torch.tensor(penalties, device=device).repeat(by_head.shape[1])
    left = direction = ((weights * (2 * fake[:, None] - 1)).T @ rows).T
    slopes, error = torch.zeros_like(left), left.square().sum(dim=0)
    for step in range(_STEPS):
        change = ((weights * (rows @ direction)).T @ rows).T + penalty * direction
        length = (error / (direction * change).sum(dim=0)).nan_to_num(0, 0)
        slopes, left, before = slopes + length * direction, left - length * change, error
        error = left.square().sum(dim=0)
        direction = left + (error / before).nan_to_num(0, 0) * direction
        yield Progress("Fitting heads", step + 1, _STEPS)
    # `HELD_OUT` indexes the head for all rows, which saw none of those.
    honest = (rows @ slopes).view(by_head.shape)[torch.arange(len(rows), device=device), folds]
    last = slopes[:, -len(penalties) :]
    parts = {"mean": mean, "deviation": deviation, "weights": last[:-1], "bias": _CONSTANT * last[-1]}
    return Fitted({name: part.contiguous().cpu().numpy() for name, part in parts.items()}, honest.cpu().numpy())
