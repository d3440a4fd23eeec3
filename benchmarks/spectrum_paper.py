"""The spectrum paper's experiments, small enough for two cores. Figures are balanced accuracy at even odds, in %."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, run_parts
from benchmarks.experiments import centre, fitted, logits, pick, pictures
from ganscope.engines.media.picture import Picture
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.detector import SpectrumDetector
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.presets import Recipe, Simulation

METHODS = ("Img", "Spec", "A-Img", "A-Spec")
# Each category's real and generated source in train/.
CATEGORIES = {
    "Summer": ("real-cyclegan-summer", "cyclegan-leamonz"),
    "Apple": ("real-cyclegan-apple", "cyclegan-liangyang"),
    "Fog": ("cyclegan-layla", "cyclegan-layla"),
}
# Each generator's real and generated source in test/.
GENERATORS = {
    "CycleGAN": ("cyclegan-official", "cyclegan-official"),
    "pix2pix": ("pix2pix-official", "pix2pix-official"),
    "GauGAN": ("imagenet-eli", "spade-official"),
    "PGGAN": ("pggan", "pggan"),
    "StyleGAN2": ("realorfake", "realorfake"),
}
_STEPS = 200
_SIMULATION = Simulation(count=1, steps=400, patches=800, upsamplers=("transposed",))
Pair = tuple[list[Picture], list[Picture]]


def _category(corpus: Path, name: str, fake: bool, most: int) -> list[Sample]:
    return pick(corpus / "train", fake, CATEGORIES[name][fake], most)


@cache
def trained(
    corpus: Path,
    method: str,
    categories: tuple[str, ...] = ("Summer",),
    band: str = "all",
    augment: str = "",
    upsamplers: tuple[str, ...] = ("transposed",),
) -> SpectrumDetector:
    simulated = method.startswith("A-")
    samples = [
        one
        for name in categories
        for fake in (False, True)[: 2 - simulated]
        for one in _category(corpus, name, fake, 199)
    ]
    design = NetworkDesign("compact", "pixels" if method.endswith("Img") else "spectrum", band)
    simulation = replace(_SIMULATION, upsamplers=upsamplers) if simulated else None
    return fitted(
        samples,
        Recipe(design, _STEPS, simulation, augment == "paper-jpeg", augment == "paper-resize", edits=False, density=50),
    )


@cache
def test_pair(corpus: Path, name: str, condition: str = "original") -> Pair:
    if name in CATEGORIES:
        classes = [_category(corpus, name, fake, 60) for fake in (False, True)]
    else:
        classes = [pick(corpus / "test", fake, GENERATORS[name][fake], 50) for fake in (False, True)]
    real, fake = (list(pictures(samples, condition, centre)) for samples in classes)
    return real, fake


def accuracy(detector: SpectrumDetector, pair: Pair) -> str:
    real, fake = (logits(detector, some) for some in pair)
    return f"{50 * (np.mean(real <= 0) + np.mean(fake > 0)):.1f}"


def one_category(corpus: Path) -> None:
    tests = ("Apple", "Fog", "CycleGAN")
    rows = (
        (method, *(accuracy(trained(corpus, method), test_pair(corpus, name)) for name in tests)) for method in METHODS
    )
    print_table("Table I: trained on Summer", ("Method", *tests), rows)


def leave_one_out(corpus: Path) -> None:
    def without(name: str, method: str) -> str:
        return accuracy(
            trained(corpus, method, tuple(other for other in CATEGORIES if other != name)), test_pair(corpus, name)
        )

    print_table(
        "Table II: leave one out",
        ("Method", *CATEGORIES),
        ((method, *(without(name, method) for name in CATEGORIES)) for method in METHODS),
    )


def post_processing(corpus: Path) -> None:
    def line(attack: str, method: str) -> tuple[str, ...]:
        plain, attacked = test_pair(corpus, "CycleGAN"), test_pair(corpus, "CycleGAN", attack)
        naive, retrained = trained(corpus, method), trained(corpus, method, augment=attack)
        return attack, method, accuracy(naive, plain), accuracy(naive, attacked), accuracy(retrained, attacked)

    rows = (line(attack, method) for attack in ("paper-jpeg", "paper-resize") for method in ("Spec", "A-Spec"))
    print_table("Table III: post-processing", ("Attack", "Method", "Original", "Mismatched", "Retrained"), rows)


def upsamplers(corpus: Path) -> None:
    kinds = {"Transposed": ("transposed",), "Nearest": ("nearest",), "Combined": ("transposed", "nearest")}
    rows = (
        (
            name,
            *(
                accuracy(trained(corpus, "A-Spec", upsamplers=chosen), test_pair(corpus, name))
                for chosen in kinds.values()
            ),
        )
        for name in ("CycleGAN", "GauGAN", "PGGAN")
    )
    print_table("Table IV: A-Spec by the simulator's up-sampler", ("Test", *kinds), rows)


def unseen_generators(corpus: Path) -> None:
    rows = (
        (name, *(accuracy(trained(corpus, method), test_pair(corpus, name)) for method in METHODS))
        for name in list(GENERATORS)[1:]
    )
    print_table("Table V: unseen generators", ("Test", *METHODS), rows)


def bands(corpus: Path) -> None:
    names = ("low", "middle", "high")
    rows = (
        (method, *(accuracy(trained(corpus, method, band=band), test_pair(corpus, "CycleGAN")) for band in names))
        for method in ("Spec", "A-Spec")
    )
    print_table("Figure 7: frequency bands", ("Method", *names), rows)


if __name__ == "__main__":
    run_parts(
        __doc__,
        {
            part.__name__: part
            for part in (one_category, leave_one_out, post_processing, upsamplers, unseen_generators, bands)
        },
    )
