"""Training AutoGAN simulators on real patches, and turning real patches into simulated fakes with them."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from ganscope.engines.devices import in_batches
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.trainers.checkpoint import mixed_precision, resumable_steps, step_random
from ganscope.trainers.data.patches import Patch, PatchBank, with_history
from ganscope.trainers.presets import Simulation, SimulatorDesign
from ganscope.trainers.simulators.autogan import Generator, build_discriminator, reconstruct, to_pixels, to_signed

_L1_WEIGHT = 10.0
_PREVIEW_EVERY = 50


class AutoGAN:
    """One generator and its discriminator, with CycleGAN's least-squares adversarial loss and Adam settings."""

    def __init__(self, design: SimulatorDesign, paper: bool, device: torch.device, seed: int) -> None:
        torch.manual_seed(seed)
        self.generator = Generator(design)
        self.discriminator = build_discriminator(design, 3 if paper else 2)
        self.networks = nn.ModuleList([self.generator, self.discriminator])
        self.networks.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.rate = 2e-4 if paper else 2e-3
        self.optimizers = [
            torch.optim.Adam(net.parameters(), self.rate, (0.5, 0.999), fused=True) for net in self.networks
        ]
        self.batch, self.crop = (1, 256) if paper else (8, 48) if design.depth <= 3 else (4, 64)
        self.device = device

    def step(self, pixels: np.ndarray, share_done: float) -> dict[str, float]:
        self.networks.train()
        real = to_signed(pixels, self.device)
        with mixed_precision(self.device):
            fake = self.generator(real)
            l1, adversarial = functional.l1_loss(fake.float(), real), self._judge(fake, 1)
        self._descend(0, _L1_WEIGHT * l1 + adversarial, share_done)
        with mixed_precision(self.device):
            critic = (self._judge(real, 1) + self._judge(fake.detach(), 0)) / 2
        self._descend(1, critic, share_done)
        return {"reconstruction": l1.item(), "adversarial": adversarial.item(), "discriminator": critic.item()}

    def _judge(self, images: Tensor, target: int) -> Tensor:
        return (self.discriminator(images).float() - target).square().mean()

    def _descend(self, which: int, loss: Tensor, share_done: float) -> None:
        optimizer = self.optimizers[which]
        optimizer.param_groups[0]["lr"] = self.rate * min(1, 2 * (1 - share_done))
        optimizer.zero_grad()
        loss.backward(inputs=optimizer.param_groups[0]["params"])
        optimizer.step()


def train_simulators(
    folder: Path, bank: PatchBank, plan: Simulation, device: torch.device, seed: int
) -> Work[list[Generator]]:
    """Every snapshot of every simulator. Each snapshot is a checkpoint of its own."""
    reals = np.flatnonzero(bank.traits[:, 0] == 0)
    designs = plan.designs()
    snapshots = []
    for number, design in enumerate(designs):
        own_seed = seed * 1000 + number
        gan = AutoGAN(design, plan.paper, device, own_seed)
        stage = f"Training simulator {number + 1} of {len(designs)} ({design.upsampler}, depth {design.depth})"
        first = 0
        for snapshot in range(plan.snapshots):
            # Snapshots start after a third of the steps; before that the output is barely a picture.
            last = max(first + 1, round(plan.steps * (1 + 2 * (snapshot + 1) / plan.snapshots) / 3))
            path = folder / f"simulator-{number}-{snapshot}.checkpoint"
            for offset in resumable_steps(path, gan.networks, gan.optimizers, last - first):
                step = first + offset
                random = step_random(own_seed, step)
                crops = np.stack([_crop(bank[index], gan.crop, random) for index in random.choice(reals, gan.batch)])
                losses = gan.step(crops, step / (plan.steps + plan.snapshots))
                preview = None
                if step % _PREVIEW_EVERY == 0:
                    photo = bank[reals[number * 7 % len(reals)]]
                    preview = photo, to_pixels(reconstruct(gan.generator, to_signed(photo[None], device)))[0]
                overall = (number + step / plan.steps) / len(designs)
                yield Progress(stage, step + 1, plan.steps, losses, preview, overall)
            first = last
            frozen = Generator(design).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
            frozen.load_state_dict(gan.generator.state_dict())
            snapshots.append(frozen)
    return snapshots


def _crop(patch: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    top, left = random.integers(0, max(len(patch) - size, 0) + 1, 2)
    return patch[top : top + size, left : left + size]


def simulate(generator: Generator, pixels: np.ndarray, strength: np.ndarray | float = 1.0) -> np.ndarray:
    """Reconstructions, mixed with their photos by `strength`: a well-trained GAN's traces are fainter than ours."""
    device = next(generator.parameters()).device

    def redraw(batch: np.ndarray) -> np.ndarray:
        with mixed_precision(device):
            return reconstruct(generator, to_signed(batch, device)).float().cpu().numpy()

    photos = to_signed(pixels, torch.device("cpu"))
    redrawn = torch.from_numpy(in_batches(redraw, pixels, 8))
    return to_pixels(torch.lerp(photos, redrawn, torch.tensor(strength, dtype=torch.float32).view(-1, 1, 1, 1)))


def random_strengths(plan: Simulation, count: int, random: np.random.Generator) -> np.ndarray:
    """A detector that sees no real generator must learn the faintest traces from these, so `faint` goes lower.

    It also takes half of them away from the reconstruction, which sharpens: otherwise blur would give a fake away.
    """
    if plan.paper:
        return np.ones(count)
    if plan.faint:
        return np.exp(random.uniform(np.log(0.08), 0, count)) * random.choice([-1, 1], count)
    return np.minimum(1, np.exp(random.uniform(np.log(0.25), np.log(1.3), count)))


def simulate_bank(
    path: Path, bank: PatchBank, generators: list[Generator], plan: Simulation, jpeg: bool, seed: int
) -> Work[PatchBank]:
    simulated = PatchBank(path, bank.side)
    if simulated.complete:
        return simulated
    reals = np.flatnonzero(bank.traits[:, 0] == 0)
    batch = 8
    for number, done in enumerate(range(0, plan.patches, batch)):
        random = step_random(seed, number)
        photos = np.stack([bank[index] for index in random.choice(reals, batch)])
        strength = random_strengths(plan, batch, random)
        redrawn = map(Image.fromarray, simulate(generators[number % len(generators)], photos, strength))
        simulated.add([Patch.of(np.asarray(with_history(one, random) if jpeg else one), fake=True) for one in redrawn])
        yield Progress("Reconstructing photos", done + batch, plan.patches)
    simulated.close()
    return simulated
