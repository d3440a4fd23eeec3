"""Makes the samples and the help's figure from the public-domain photos that scikit-image ships."""

import tempfile
from itertools import product
from pathlib import Path

import skimage.data
import torch
from matplotlib.figure import Figure
from PIL import Image

from ganscope.engines.jobs.progress import finish
from ganscope.engines.spectrum.display import TICKS, mean_power
from ganscope.resources import RESOURCES
from ganscope.trainers.data.conditions import resaved
from ganscope.trainers.data.dataset import list_folder
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.presets import Simulation
from ganscope.trainers.simulators.simulation import simulate, train_simulators

PHOTOS = {
    "astronaut": skimage.data.astronaut()[:384, 32:416],
    "cat": skimage.data.chelsea()[:288, 96:384],
    "coffee": skimage.data.coffee()[:384, 96:480],
}


def make_samples(folder: Path) -> None:
    """The simulator trains on these photos alone, so the samples owe nothing to restricted data."""
    for name, pixels in PHOTOS.items():
        Image.fromarray(pixels).save(folder / f"{name}-photo.png", optimize=True)
    with tempfile.TemporaryDirectory() as scratch:
        photos = [sample for sample in list_folder(folder, fake=False) if sample.name.endswith("photo.png")]
        bank = finish(build_bank(Path(scratch) / "patches", photos, Cutting(128, resize=False, jpeg=False), 0))
        plan = Simulation(count=1, steps=600, patches=0, upsamplers=("transposed",), snapshots=1)
        (generator,) = finish(train_simulators(Path(scratch), bank, plan, torch.device("cpu"), 0))
    for name, pixels in PHOTOS.items():
        Image.fromarray(simulate(generator, pixels[None])[0]).save(folder / f"{name}-simulated.png", optimize=True)


def make_help_figure(samples: Path, out: Path) -> None:
    photo, simulated = (Image.open(samples / f"coffee-{kind}.png") for kind in ("photo", "simulated"))
    cases = {
        "A photo": photo,
        "Through a simulated GAN": simulated,
        "The same, as a JPEG": resaved(simulated, quality=30),
    }
    figure = Figure((7.4, 5.0), dpi=100, layout="constrained")
    panels = product((False, True), cases.items())
    for axes, (residual, (title, image)) in zip(figure.subplots(2, 3).flat, panels, strict=True):
        power = mean_power(image, residual=residual, tile=128)
        axes.imshow(power.decibels, "magma", clim=power.levels(0.7), extent=(0, 1, 1, 0))
        axes.set_title("Noise only" if residual else title, fontsize=10)
        axes.set_xticks(list(TICKS), list(TICKS.values()), fontsize=8)
        axes.set_yticks(list(TICKS), list(TICKS.values()), fontsize=8)
    figure.savefig(out)


if __name__ == "__main__":
    make_samples(RESOURCES / "samples")
    make_help_figure(RESOURCES / "samples", RESOURCES / "help" / "spectra.png")
