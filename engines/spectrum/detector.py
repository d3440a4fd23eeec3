"""Scores a picture's tiles with a spectrum network, and says which peaks it shows."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import nn

from ganscope.engines.convolutions import for_inference
from ganscope.engines.devices import load_weights, to_device
from ganscope.engines.finding import Finding, SpectrumReading, TileLogit, too_flat, too_small
from ganscope.engines.media.picture import MAX_TILES, TILE, Picture
from ganscope.engines.media.tiles import Tiles, cut_tiles
from ganscope.engines.models.file import Arrays, Model, unprefixed
from ganscope.engines.record import Regime, RegionKind
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.networks import build_network
from ganscope.engines.spectrum.peaks import measure_peaks, standing_out, unusual_peaks
from ganscope.engines.spectrum.transform import TileBatch

# Larger batches fall out of a core's cache and run slower.
_CPU_BATCH = 6


class SpectrumInputs(NamedTuple):
    tiles: Tiles
    regime: Regime


class SpectrumDetector:
    def __init__(self, design: NetworkDesign, arrays: Arrays, device: torch.device) -> None:
        self._design, self._arrays, self._device = design, arrays, device

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "SpectrumDetector":
        return cls(msgspec.convert(model.card.preprocessing, NetworkDesign), model.arrays(), device)

    def prepare(self, picture: Picture, region: RegionKind | None) -> SpectrumInputs | Finding:
        size, count = self._design.tile, self._design.tiles
        if min(picture.size) < size:
            return too_small(size)
        tiles = picture.tiles if (size, count) == (TILE, MAX_TILES) else cut_tiles(picture, size, count)
        return SpectrumInputs(tiles, picture.quality.regime) if tiles.corners else too_flat()

    def score(self, batch: Sequence[SpectrumInputs]) -> list[Finding]:
        if self._device.type == "cpu":
            # A file's tiles share no batch with another's, so its score cannot depend on its neighbours.
            return [self._finding(one, *self._read(one.tiles.pixels, _CPU_BATCH)) for one in batch]
        pixels = np.concatenate([one.tiles.pixels for one in batch])
        ends = np.cumsum([len(one.tiles.corners) for one in batch])[:-1]
        logits, powers = (np.split(values, ends) for values in self._read(pixels, len(pixels)))
        return list(map(self._finding, batch, logits, powers))

    @cached_property
    def _network(self) -> nn.Module:
        network = build_network(self._design)
        load_weights(network, unprefixed("network.", self._arrays))
        return for_inference(network, self._device)

    def _read(self, pixels: np.ndarray, at_once: int) -> tuple[np.ndarray, np.ndarray]:
        """Each tile's logit and its residual's power."""
        logits, powers = [], []
        for start in range(0, len(pixels), at_once):
            tiles = TileBatch(to_device(pixels[start : start + at_once], self._device))
            logits.append(self._network(tiles).sum(dim=1))
            powers.append(tiles.power.sum(dim=1))
        return torch.cat(logits).cpu().numpy(), torch.cat(powers).cpu().numpy()

    def _finding(self, inputs: SpectrumInputs, logits: np.ndarray, powers: np.ndarray) -> Finding:
        corners, size = inputs.tiles.corners, self._design.tile
        measured = measure_peaks(powers.sum(axis=0))
        clear = standing_out(measured, len(corners))
        reading = SpectrumReading(
            size,
            tuple(TileLogit(x, y, logit) for (x, y), logit in zip(corners, logits.tolist(), strict=True)),
            tuple(measured),
            tuple(clear),
            tuple(unusual_peaks(clear, self._arrays.get("reference.peak_limits"), inputs.regime)),
        )
        counted = "1 tile" if len(corners) == 1 else f"{len(corners)} tiles"
        # The mean, unlike a maximum or a sum, gives a large photo no more chances of a false alarm.
        return Finding(f"{counted} of {size} px scored.", {"spectrum": float(logits.mean())}, spectrum=reading)
