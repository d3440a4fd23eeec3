"""Fitting a spectrum network to batches of tiles."""

import math
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from ganscope.engines.devices import to_device
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.networks import build_network
from ganscope.engines.spectrum.transform import TileBatch
from ganscope.trainers.checkpoint import mixed_precision, resumable_steps
from ganscope.trainers.data.patches import PatchBank
from ganscope.trainers.presets import Recipe
from ganscope.trainers.spectrum.batches import stream_batches

_GPU_STEPS_A_LOSS = 20


def require_starting_weights(design: NetworkDesign) -> None:
    """Fail now, not after the simulators have trained."""
    if design.architecture != "compact":
        DOWNLOADS[design.architecture].require()


class Classifier:
    """The compact network trains from scratch with AdamW; the paper's start from ImageNet and use its SGD."""

    def __init__(self, design: NetworkDesign, device: torch.device, seed: int) -> None:
        torch.manual_seed(seed)
        self.network = build_network(design).to(device)
        self.device = device
        self.optimizer: torch.optim.Optimizer
        if design.architecture == "compact":
            self.rate = 3e-3
            self.optimizer = torch.optim.AdamW(self.network.parameters(), weight_decay=0.05, fused=True)
        else:
            self.rate = 1e-2
            self.optimizer = torch.optim.SGD(self.network.parameters(), momentum=0.9)
            imagenet = safetensors.torch.load_file(DOWNLOADS[design.architecture].require())
            body = {
                f"body.{name}": value for name, value in imagenet.items() if not name.startswith(("fc.", "classifier."))
            }
            self.network.load_state_dict(body, strict=False)

    def step(self, tiles: np.ndarray, labels: np.ndarray, share_done: float) -> Tensor:
        self.optimizer.param_groups[0]["lr"] = self.rate * min(
            0.05 + share_done / 0.03, math.cos(share_done * math.pi / 2) ** 2
        )
        with mixed_precision(self.device):
            branches = self.network(TileBatch(to_device(tiles, self.device))).float()
        target = to_device(labels, self.device)[:, None]
        loss = functional.binary_cross_entropy_with_logits(branches.sum(dim=1, keepdim=True), target)
        # Each branch must also answer alone, or the quicker learner leaves the other idle.
        alone = functional.binary_cross_entropy_with_logits(2 * branches, target.expand_as(branches))
        self.optimizer.zero_grad()
        (loss + alone if branches.shape[1] > 1 else loss).backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        self.optimizer.step()
        return loss.detach()


def fit_network(path: Path, banks: list[PatchBank], recipe: Recipe, device: torch.device, seed: int) -> Work[nn.Module]:
    classifier = Classifier(recipe.network, device, seed)
    with ExitStack() as stack:
        batches = None
        for step in resumable_steps(path, classifier.network, [classifier.optimizer], recipe.steps):
            batches = batches or stack.enter_context(closing(stream_batches(banks, recipe, seed, step, device)))
            loss = classifier.step(*next(batches), step / recipe.steps)
            # Reading a loss makes the processor wait for a GPU.
            losses = {"detector": loss.item()} if loss.is_cpu or step % _GPU_STEPS_A_LOSS == 0 else {}
            yield Progress("Training the detector", step + 1, recipe.steps, losses)
    return classifier.network
