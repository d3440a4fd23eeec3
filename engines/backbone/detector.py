"""Scores a picture's views with heads on two frozen networks: a small one, and a larger where that is undecided."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import msgspec
import numpy as np
import torch
from torch import Tensor

from ganscope.engines.backbone.cascade import blended, join_name, joined, undecidedness
from ganscope.engines.backbone.design import BackboneDesign, Reading
from ganscope.engines.backbone.features import Backbone, token_columns
from ganscope.engines.backbone.single_view import SingleViewDetector
from ganscope.engines.backbone.views import VIEWS, Views, views_of
from ganscope.engines.finding import Engine, Finding, unfit_for_textures
from ganscope.engines.heads import Head
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import RegionKind

_SCALES = {"whole": "a 256 px copy", "half": "half size", "native": "full size"}


def load(model: Model, device: torch.device) -> Engine:
    if "backbone" in model.card.preprocessing:
        return SingleViewDetector(model.arrays("head."), device)
    return BackboneDetector(msgspec.convert(model.card.preprocessing, BackboneDesign), model.arrays(), device)


def taught_signal(number: int) -> str:
    return f"backbone.taught-{number}"


def taught_input(features: Tensor, reading: Reading) -> np.ndarray:
    """What a taught head reads of a picture: the first network's tokens, as a mean over its views."""
    return features[:, token_columns(reading, features.shape[1])].mean(dim=0).float().cpu().numpy()


class _Stage:
    def __init__(self, reading: Reading, arrays: Arrays, device: torch.device) -> None:
        self._backbone, self._most_views = Backbone(reading, device), reading.most_views
        self._heads = {view: Head(head, device) for view in VIEWS if (head := unprefixed(f"{view}.", arrays))}

    def read(self, batch: Sequence[Views]) -> tuple[list[np.ndarray], Sequence[Tensor]]:
        """For each picture, a row a view of logits and of features."""
        chosen = [list(islice(views, self._most_views)) for views in batch]
        names = np.concatenate(chosen)
        features = self._backbone.features(
            np.stack([views[name] for views, some in zip(batch, chosen, strict=True) for name in some])
        )
        # Every head reads every view: that costs little, and saves a GPU many small calls.
        by_head = torch.stack([head(features) for head in self._heads.values()]).cpu().numpy()
        logits = by_head[list(map(list(self._heads).index, names)), np.arange(len(names))]
        counts = list(map(len, chosen))
        return np.split(logits, np.cumsum(counts)[:-1]), features.split(counts)


class BackboneDetector:
    def __init__(self, design: BackboneDesign, arrays: Arrays, device: torch.device) -> None:
        self._design, self._arrays, self._device = design, arrays, device

    def prepare(self, picture: Picture, region: RegionKind | None) -> Views | Finding:
        if region == "face":
            return Finding("A face that was cut out is left to the engine that knows faces.")
        if abstention := unfit_for_textures(picture):
            return abstention
        views = views_of(picture, self._design.framing)
        # A model that trained on small pictures alone has no heads for the larger views.
        while not self._knows(list(views)):
            views.popitem()
        return views

    def score(self, batch: Sequence[Views]) -> list[Finding]:
        logits, features = self._first.read(batch)
        ratios = np.array([self._joined("first", *pair) for pair in zip(batch, logits, strict=True)])
        shares = undecidedness(ratios, self._arrays["decided"])
        if undecided := np.flatnonzero(shares).tolist():
            for index, more in zip(undecided, self._second.read([batch[index] for index in undecided])[0], strict=True):
                second = self._joined("second", batch[index], np.vstack([logits[index], more]))
                ratios[index] = blended(ratios[index], second, self._arrays["decided"])
        return list(map(self._finding, batch, ratios, shares, features))

    @cached_property
    def _first(self) -> _Stage:
        return _Stage(self._design.first, unprefixed("first.", self._arrays), self._device)

    @cached_property
    def _second(self) -> _Stage:
        return _Stage(self._design.second, unprefixed("second.", self._arrays), self._device)

    def _knows(self, views: list[str]) -> bool:
        return join_name("first", views) in self._arrays

    def _joined(self, stage: str, views: Views, logits: np.ndarray) -> np.ndarray:
        return joined(logits, self._arrays[join_name(stage, views)])

    def _finding(self, views: Views, ratios: np.ndarray, second_share: float, features: Tensor) -> Finding:
        design = self._design
        logits = {f"backbone.{kind}": ratio for kind, ratio in zip(design.kinds, ratios.tolist(), strict=True)}
        for number in range(len(design.taught)):
            head = unprefixed(f"taught.{number}.", self._arrays)
            logits[taught_signal(number)] = float(taught_input(features, design.first) @ head["weights"] + head["bias"])
        read = list(views)[: (design.second if second_share else design.first).most_views]
        networks = "both networks" if second_share else "the smaller network, which was enough"
        return Finding(f"Read as {' and '.join(map(_SCALES.__getitem__, read))} by {networks}.", logits)
