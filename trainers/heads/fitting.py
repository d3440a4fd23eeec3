"""Fitting a head on all rows and, beside it, one without each fold, which gives every row an honest logit."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.heads import standardise
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.models.file import Arrays
from ganscope.trainers.checkpoint import mixed_precision
from ganscope.trainers.heads.examples import FOLDS, HELD_OUT, Labels

_BATCH, _LEAST_STEPS, _WARM_UP = 1024, 60, 0.05
_ROWS_AT_ONCE = 4096


class HeadRecipe(NamedTuple):
    hidden: int
    epochs: int
    rate: float
    decay: float
    dropout: float


class Fitted(NamedTuple):
    arrays: Arrays
    logits: np.ndarray  # row, kind


def fit_head(stored: np.ndarray, labels: Labels, recipe: HeadRecipe, device: torch.device, seed: int) -> Work[Fitted]:
    """The heads lie side by side in one matrix, the one for all rows last."""
    torch.manual_seed(seed)
    features, mean, deviation = standardised(stored, device)
    folds, heads = torch.from_numpy(labels.folds).to(device), FOLDS + 1
    fake = torch.from_numpy(labels.fake).to(device).view(len(folds), 1, -1)
    weights = weights_by_head(torch.from_numpy(labels.weights).float().to(device), fake, folds)
    count, width = features.shape
    hidden = 0.3 * width**-0.5 * torch.randn(width, heads * recipe.hidden, device=device)
    bias = torch.zeros(heads * recipe.hidden, device=device)
    outputs = recipe.hidden**-0.5 * torch.randn(heads, recipe.hidden, weights.shape[-1], device=device)
    parameters = [part.requires_grad_() for part in (hidden, bias, outputs)]

    def logits_of(rows: Tensor) -> Tensor:
        units = functional.gelu(rows @ hidden + bias).view(len(rows), heads, -1)
        return torch.einsum("rhu,huk->rhk", units, outputs)

    optimizer = torch.optim.AdamW(parameters, weight_decay=recipe.decay, fused=True)
    size = min(_BATCH, count // 4 + 1)
    steps = max(_LEAST_STEPS, recipe.epochs * count // size)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = recipe.rate * min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
        batch = torch.randint(count, (size,), device=device)
        with mixed_precision(device):
            logits = logits_of(functional.dropout(features[batch].float(), recipe.dropout)).float()
        targets = fake[batch].float().expand_as(logits)
        loss = functional.binary_cross_entropy_with_logits(logits, targets, weights[batch], reduction="sum")
        optimizer.zero_grad()
        (loss * count / size).backward()
        optimizer.step()
        yield Progress("Fitting heads", step + 1, steps)
    with torch.no_grad():
        every = torch.cat([logits_of(rows.float()) for rows in features.split(_ROWS_AT_ONCE)])
        last = hidden[:, -recipe.hidden :]
        scale = last.abs().amax(dim=0) / 127
        parts = {
            "mean": mean,
            "deviation": deviation,
            "hidden": (last / scale).round().to(torch.int8),
            "scale": scale,
            "bias": bias[-recipe.hidden :],
            "outputs": outputs[-1],
        }
        # `HELD_OUT` indexes the head for all rows, which saw none of those.
        honest = every[torch.arange(count, device=device), folds]
    return Fitted({name: part.detach().cpu().numpy() for name, part in parts.items()}, honest.cpu().numpy())


def standardised(stored: np.ndarray, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """In half precision and in parts, since the features of a large data set are gigabytes."""
    features = torch.from_numpy(stored).to(device)
    deviation, mean = torch.std_mean(features[:: len(features) // (4 * _ROWS_AT_ONCE) + 1].float(), dim=0)
    mean, deviation = mean.half(), (deviation + 1e-4).half()
    for rows in features.split(_ROWS_AT_ONCE):
        rows.copy_(standardise(rows, mean, deviation))
    return features, mean, deviation


def weights_by_head(weights: Tensor, fake: Tensor, folds: Tensor) -> Tensor:
    """By row, head and kind. For each head and kind, either class sums to a half."""
    learns = (folds[:, None] != torch.arange(FOLDS + 1, device=folds.device)) & (folds[:, None] != HELD_OUT)
    weights = weights[:, None] * learns[..., None]
    fakes, reals = ((weights * members).sum(dim=0) for members in (fake, ~fake))
    return weights / (2 * torch.where(fake, fakes, reals) + 1e-12)
