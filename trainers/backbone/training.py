"""Training the linear head on the frozen backbone."""

import numpy as np
import torch
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from ganscope.engines.backbone.detector import BackboneDetector, standardise
from ganscope.engines.backbone.features import BLOCKS, CONTENT, FIRST_READ_BLOCK, Backbone
from ganscope.engines.backbone.view import CROP
from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import Progress, Work, as_part
from ganscope.engines.models.downloads import BACKBONE
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.problems import Problem
from ganscope.trainers.backbone.views import extract_artworks, extract_views
from ganscope.trainers.calibration.held_back import score_held_back
from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.data.dataset import Sample, split
from ganscope.trainers.run import Run
from ganscope.trainers.spectrum.batches import balancing_weights

_SUBJECTS = 24
_PHOTOS_TAKEN_FOR_ART = 0.04
_FITS, _EPOCHS, _BATCH, _LEAST_STEPS = 8, 12, 256, 100


def train_backbone(samples: list[Sample], run: Run) -> Work[Model]:
    device = choose_device(run.device)
    backbone = Backbone(device)
    training, held_back = split(samples, run.hold_out)
    folder = run.checkpoints(training)
    views = yield from as_part(extract_views(folder, backbone, training, run.seed), 0, 0.6)
    artworks = yield from as_part(extract_artworks(folder, backbone, training, run.seed), 0.6, 0.67)
    head = yield from as_part(fit_head(views, artworks, run.seed), 0.67, 0.7)
    scores = yield from as_part(score_held_back(BackboneDetector(backbone, head, device), held_back), 0.7, 1)
    card = run.card("backbone", samples, calibrate({"backbone": scores.logit}, scores))
    card.preprocessing = {"backbone": BACKBONE, "crop": CROP, "blocks": f"{FIRST_READ_BLOCK + 1} to {BLOCKS}"}
    return run.save(card, prefixed("head.", head) | scores.arrays())


def fit_head(views: Arrays, artworks: Arrays, seed: int) -> Work[Arrays]:
    """Linear, because a hidden layer learns the training sources and does worse on others."""
    fake = views["fake"]
    if fake.all() or not fake.any():
        raise Problem("Training needs usable images of both classes.")
    features = torch.from_numpy(views["features"]).float()
    mean, deviation = features.mean(dim=0), features.std(dim=0) + 1e-4
    features = standardise(features, mean, deviation)
    # One fit owes a good part of its errors to its seed, and the mean of linear heads is one linear head.
    heads = []
    for number in range(_FITS):
        fitting = _fit_linear(features, fake, views["encoding"], seed * _FITS + number)
        heads.append((yield from as_part(fitting, number / _FITS, (number + 1) / _FITS)))
    weights, bias = (torch.stack(parts).mean(dim=0) for parts in zip(*heads, strict=True))
    tensors = {"mean": mean, "deviation": deviation, "weights": weights, "bias": bias}
    redrawn = standardise(torch.from_numpy(artworks["features"]), mean, deviation)
    probe = _fit_artwork_probe(features[:, CONTENT].numpy()[~fake], redrawn[:, CONTENT].numpy())
    return {name: tensor.numpy() for name, tensor in tensors.items()} | probe


def _fit_linear(features: Tensor, fake: np.ndarray, encoding: np.ndarray, seed: int) -> Work[tuple[Tensor, Tensor]]:
    torch.manual_seed(seed)
    # Both classes get the same spread of subjects and encodings, so that a face or a zebra is no evidence.
    clustering = MiniBatchKMeans(min(_SUBJECTS, 1 + len(fake) // 200), random_state=seed, n_init=2)
    strata = clustering.fit_predict(features[:, CONTENT].numpy()) * 4 + encoding
    weights, labels = (torch.tensor(values).float() for values in (len(fake) * balancing_weights(fake, strata), fake))
    head = nn.Linear(features.shape[1], 1)
    steps = max(_LEAST_STEPS, _EPOCHS * len(fake) // _BATCH)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        batch = torch.randint(len(fake), (_BATCH,))
        loss = nn.functional.binary_cross_entropy_with_logits(
            head(features[batch])[:, 0], labels[batch], weights[batch]
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        yield Progress(f"Fitting head {seed % _FITS + 1} of {_FITS}", step + 1, steps, {"head": loss.item()})
    return head.weight.detach()[0], head.bias.detach()


def _fit_artwork_probe(photos: np.ndarray, artworks: np.ndarray) -> Arrays:
    """Held to little more than the difference of the means, so that it carries over to real paintings."""
    probe = LogisticRegression(C=1e-4, class_weight="balanced")
    direction = probe.fit(np.vstack([photos, artworks]), [0] * len(photos) + [1] * len(artworks)).coef_[0]
    limit = np.quantile(photos @ direction, 1 - _PHOTOS_TAKEN_FOR_ART)
    return {"artwork": direction.astype(np.float32), "artwork_from": np.array(limit, np.float32)}
