"""Scores a picture's tiles with a spectrum network, and says which peaks it shows."""

import msgspec
import numpy as np
import torch
from torch import nn

from ganscope.engines.convolutions import for_inference
from ganscope.engines.devices import in_batches, load_weights, to_device
from ganscope.engines.finding import Finding, too_flat, too_small
from ganscope.engines.media.picture import MAX_TILES, TILE, Picture
from ganscope.engines.media.tiles import cut_tiles
from ganscope.engines.models.file import Model
from ganscope.engines.record import LOGIT_DECIMALS, EngineResult, Peak, PeakKind, Spectrum, Tile
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.networks import build_network
from ganscope.engines.spectrum.peaks import measure_peaks, standing_out
from ganscope.engines.spectrum.transform import TileBatch

# Larger batches fall out of a core's cache and run slower.
_CPU_BATCH = 6


class SpectrumDetector:
    """Scores in the finding are raw logits; the verdict calibrates them."""

    def __init__(self, network: nn.Module, design: NetworkDesign, device: torch.device) -> None:
        self._network = for_inference(network, device)
        self._size = design.tile
        self._device = device

    @classmethod
    def load(cls, model: Model, device: torch.device) -> "SpectrumDetector":
        design = msgspec.convert(model.card.preprocessing, NetworkDesign)
        network = build_network(design)
        load_weights(network, model.arrays("network."))
        return cls(network, design, device)

    @torch.inference_mode()
    def examine(self, picture: Picture) -> Finding:
        if min(picture.image.size) < self._size:
            return too_small(self._size)
        corners, pixels = picture.tiles if self._size == TILE else cut_tiles(picture.image, self._size, MAX_TILES)
        if not corners:
            return too_flat()
        power = np.zeros((self._size, self._size // 2 + 1), np.float32)

        def score(tiles: np.ndarray) -> np.ndarray:
            batch = TileBatch(to_device(tiles, self._device))
            logits = self._network(batch).sum(dim=1).cpu().numpy()
            power[:] += batch.power.sum(dim=(0, 1)).cpu().numpy()
            return logits

        # A file's tiles never share a batch with another's, so its score cannot depend on its neighbours.
        logits = in_batches(score, pixels, _CPU_BATCH if self._device.type == "cpu" else MAX_TILES)
        measured = measure_peaks(power)
        peaks = standing_out(measured, len(corners))
        strongest: dict[PeakKind, float] = {peak.kind: peak.prominence_db for peak in reversed(measured)}
        tiles = [Tile(x, y, logit) for (x, y), logit in zip(corners, logits.tolist(), strict=True)]
        # The mean, unlike a maximum or a sum, gives a large photo no more chances of a false alarm.
        # It is rounded as a record rounds it, so that `recall` loses nothing.
        logit = round(float(logits.mean()), LOGIT_DECIMALS)
        return Finding(
            logit,
            f"{len(tiles)} tile{'s' * (len(tiles) > 1)} of {self._size} px scored.",
            _describe(peaks, picture),
            spectrum=Spectrum(logit, peaks, strongest, self._size, tiles),
        )


def recall(result: EngineResult, spectrum: Spectrum, picture: Picture) -> Finding:
    """The finding behind an earlier result for this picture, without the tiles, which are calibrated already."""
    return Finding(result.logit, result.summary, _describe(spectrum.peaks, picture))


def _describe(peaks: list[Peak], picture: Picture) -> list[str]:
    places = {"quarter": "at 1/4 and 3/4", "edge": "at its edges"}
    strongest = next((peak for peak in peaks if peak.kind in places), None)
    if strongest is None:
        return ["The spectrum has no clear peak at 1/4, 3/4 or its edges."]
    found = f"The spectrum peaks {places[strongest.kind]}, {strongest.prominence_db:.0f} dB above its surroundings"
    if picture.quality.compression != "none":
        return [f"{found}. The picture was JPEG-compressed, and JPEG's grid may be the cause."]
    if any(peak.kind == "eighth" for peak in peaks):
        return [f"{found}. It peaks at the eighths too, so JPEG's grid may be the cause, or a deeper up-sampler."]
    return [f"{found}, as up-sampling leaves it. Enlarging and some sensors do so too."]
