"""Training the noise network on patches with an edited area."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.special import logit
from torch.nn import functional

from ganscope.engines.areas.noise import STRIDE, NoiseNetwork
from ganscope.engines.devices import load_weights, to_device
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.models.file import Model
from ganscope.trainers.areas.decoded import Decoded
from ganscope.trainers.areas.editing import SIMULATED, Edited, Filling, untouched, with_area
from ganscope.trainers.checkpoint import mixed_precision, resumable_steps, step_random
from ganscope.trainers.data.conditions import randomly_compressed
from ganscope.trainers.data.patches import PatchBank
from ganscope.trainers.simulators.autogan import Generator

_BATCH, _RATE, _WARM_UP = 16, 2e-3, 0.03
_FILLINGS: tuple[Filling | None, ...] = (None, None, "blended", "blended", "blended", "healed", "redrawn")
_DECODED_SHARE, _BATCHES_FOR_ODDS = 0.3, 60


@dataclass(frozen=True)
class Patches:
    bank: PatchBank
    simulators: Sequence[Generator]
    decoded: Sequence[Decoded]

    def batch(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Pixels, and `Maps`' labels for each cell. Some batches are shrunk after the edit, and most patches compressed."""
        grid = self.bank.side // STRIDE
        grid = grid if random.random() < 0.8 else int(random.integers(7, grid))
        pixels, labels = [], []
        for _ in range(_BATCH):
            edited, fake_ground, fake_area = self._edited(random)
            image, mask = map(ORIENTATIONS[random.integers(len(ORIENTATIONS))].apply, edited)
            image = image.resize((grid * STRIDE,) * 2, Image.Resampling.BICUBIC)
            pixels.append(np.asarray(randomly_compressed(image, random) if random.random() < 0.6 else image))
            covered = np.asarray(mask.resize((grid, grid), Image.Resampling.BOX), np.float32) / 255
            labels.append([covered * fake_area + (1 - covered) * fake_ground, covered])
        return np.array(pixels), np.array(labels)

    def odds_beforehand(self) -> tuple[float, float]:
        """The log odds that a cell is generated, outside an edited area and inside one."""
        batches = [self.batch(step_random(1, number))[1] for number in range(_BATCHES_FOR_ODDS)]
        generated, edited = np.hstack([labels.swapaxes(0, 1).reshape(2, -1) for labels in batches])
        return logit(generated[edited == 0].mean()), logit(generated[edited == 1].mean())

    def _edited(self, random: np.random.Generator) -> tuple[Edited, bool, bool]:
        """With whether its ground and its area are generated."""
        if random.random() < _DECODED_SHARE:
            decoded = self.decoded[int(random.integers(len(self.decoded)))]
            # Shown untouched too, or the network could learn these few patches by heart.
            return decoded.edited(random) if random.random() < 0.75 else untouched(decoded.ground), False, True
        filling = _FILLINGS[random.integers(len(_FILLINGS))]
        fakes = (random.random(2) < (0.3, 0.55)).tolist()
        ground, donor = (Image.fromarray(self.bank[random.choice(self._classes[fake])]) for fake in fakes)
        share = random.uniform(0.1, 0.4)
        edited = with_area(ground, donor, filling, share, self.simulators, random) if filling else untouched(ground)
        return edited, fakes[0], fakes[1] or filling in SIMULATED

    @cached_property
    def _classes(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.bank.traits[:, 0] == fake) for fake in (0, 1)]


def train_noise_network(
    path: Path, patches: Patches, spectrum: Model, steps: int, device: torch.device
) -> Work[NoiseNetwork]:
    torch.manual_seed(0)
    network = NoiseNetwork()
    load_weights(network.features, spectrum.arrays("network.branches.1.features."))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    outside, inside = patches.odds_beforehand()
    for step in resumable_steps(path, network, [optimizer], steps):
        done = (step + 1) / steps
        optimizer.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, math.cos(done * math.pi / 2) ** 2)
        pixels, labels = (to_device(part, device) for part in patches.batch(step_random(0, step)))
        with mixed_precision(device):
            logits = network(pixels, labels.shape[-1]).float()
        # Most edits here are generated. Given those odds for nothing, the network need not take an edit for evidence.
        logits[:, 0] += outside + (inside - outside) * labels[:, 1]
        loss = functional.binary_cross_entropy_with_logits(logits, labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield Progress("Training the noise network", step + 1, steps, {"detector": loss.item()})
    return network
