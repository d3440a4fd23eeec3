"""Scores the statistics of a picture's noise, and says where it repeats as no real picture's does."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from ganscope.engines.devices import to_device
from ganscope.engines.finding import Finding, unfit_for_textures
from ganscope.engines.heads import Head
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import REGIMES, Peak, RegionKind
from ganscope.engines.residual.statistics import PERIOD, NoiseStatistics, measure_noise

_MOST_PEAKS = 12


class ResidualDetector:
    def __init__(self, kinds: list[str], most_side: int, arrays: Arrays, device: torch.device) -> None:
        self._kinds, self._most_side, self._arrays, self._device = kinds, most_side, arrays, device

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "ResidualDetector":
        return cls(model.card.preprocessing["kinds"], model.card.preprocessing["most_side"], model.arrays(), device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> tuple[NoiseStatistics, int] | Finding:
        if region == "face":
            return Finding("A face is too small a part of its picture to show a grid.")
        regime = REGIMES.index(picture.quality.regime)
        return unfit_for_textures(picture) or (measure_noise(picture, self._most_side), regime)

    def score(self, batch: Sequence[tuple[NoiseStatistics, int]]) -> list[Finding]:
        logits = self._head(to_device(np.stack([noise.features for noise, _ in batch]), self._device)).tolist()
        return [
            Finding(
                f"The noise of the central {self._most_side} px, or of all there is, was folded at {PERIOD} px.",
                {f"residual.{kind}": logit for kind, logit in zip(self._kinds, row, strict=True)},
                decoder_peaks=self._unusual_peaks(noise.grid_db, regime),
            )
            for (noise, regime), row in zip(batch, logits, strict=True)
        ]

    @cached_property
    def _head(self) -> Head:
        return Head(unprefixed("head.", self._arrays), self._device)

    def _unusual_peaks(self, grid_db: np.ndarray, regime: int) -> tuple[Peak, ...]:
        """Only 1 real picture in 100 of its regime has any peak that high above what is usual at its place."""
        excess = grid_db - self._arrays["reference.peak_limits"][regime]
        peaks = [
            Peak(0.5 + x / PERIOD, (0.5 + y / PERIOD) % 1, "sixteenth", round(float(grid_db[y, x]), 1))
            for y, x in np.argwhere(excess > 0).tolist()
        ]
        return tuple(sorted(peaks, key=lambda peak: -peak.prominence_db)[:_MOST_PEAKS])
