"""Training a spectrum model from real photos, with collected fakes, simulated fakes or both."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace
from PIL import Image

from ganscope.engines.devices import choose_device, weights_of
from ganscope.engines.examination import Examination
from ganscope.engines.files import replacing
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.models.card import SIMULATED
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES
from ganscope.engines.spectrum.peaks import TELLING_KINDS
from ganscope.trainers.calibration.examining import examine_variants, held_back_rows
from ganscope.trainers.data.dataset import Sample, of_kinds, split
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.presets import Recipe, Simulation
from ganscope.trainers.run import Run
from ganscope.trainers.simulators.autogan import Generator
from ganscope.trainers.simulators.simulation import random_strengths, simulate, simulate_bank, train_simulators
from ganscope.trainers.spectrum.classifier import fit_network, require_starting_weights

_SIMULATED_SIDE = 256


def train_spectrum(samples: list[Sample], recipe: Recipe, run: Run) -> Work[Model]:
    device = choose_device(run.device)
    require_starting_weights(recipe.network)
    samples = sorted(samples, key=lambda sample: sample.key)[: recipe.most_photos]
    training, held_back = split(of_kinds(samples, run.kinds), run.hold_out)
    plan = recipe.simulation
    paper = plan is not None and plan.paper
    cutting = Cutting(240 if paper else recipe.network.tile, recipe.resize, recipe.jpeg, recipe.density)
    folder = run.checkpoints(training, cutting)
    banks = [(yield from as_part(build_bank(folder / "photos.patches", training, cutting, run.seed), 0, 0.04))]
    generators: list[Generator] = []
    if plan:
        folder = run.checkpoints(training, cutting, plan)
        generators = yield from as_part(train_simulators(folder, banks[0], plan, device, run.seed), 0.04, 0.4)
        simulating = simulate_bank(folder / "simulated.patches", banks[0], generators, plan, recipe.jpeg, run.seed)
        banks.append((yield from as_part(simulating, 0.4, 0.5)))
    checkpoint = run.checkpoints(training, recipe) / "detector.checkpoint"
    fitting = fit_network(checkpoint, banks, recipe, device, run.seed)
    network = yield from as_part(fitting, 0.5 if plan else 0.04, 0.95)
    arrays = prefixed("network.", weights_of(network))
    simulated_only = not any(sample.fake for sample in samples)
    card = run.card("spectrum", samples, preprocessing=to_builtins(recipe.network), simulated_fakes_only=simulated_only)
    if plan and simulated_only:
        held_back += _simulated_twins(folder / "twins", held_back, generators, plan, run.seed)
        finished = generators[plan.snapshots - 1 :: plan.snapshots]
        card = replace(card, simulators=[to_builtins(generator.design) for generator in finished])
        arrays |= _simulator_arrays(finished)
    examined = yield from as_part(examine_variants([run.draft(card, arrays)], held_back), 0.95, 1)
    arrays["reference.peak_limits"] = _peak_limits([one.examination for one in examined if not one.sample.fake])
    return run.save_calibrated(card, arrays, training, held_back_rows(examined))


def _simulated_twins(
    folder: Path, photos: list[Sample], generators: list[Generator], plan: Simulation, seed: int
) -> list[Sample]:
    """Reconstructions of held-back photos, where there are no other fakes to calibrate on."""
    twins = []
    for photo in photos:
        with suppress(Problem):
            image = load_picture(photo.path).image
            pixels = np.asarray(
                image.crop((0, 0, min(image.width, _SIMULATED_SIDE), min(image.height, _SIMULATED_SIDE)))
            )
            random = photo.random(seed)
            redrawn = simulate(
                generators[random.integers(len(generators))], pixels[None], random_strengths(plan, 1, random)
            )
            with replacing(path := folder / f"{photo.key}.png") as partial:
                Image.fromarray(redrawn[0]).save(partial, "PNG", compress_level=1)
            twins.append(Sample(path, f"simulated/{photo.name}", photo.source, fake=True, kind=SIMULATED))
    return twins


def _peak_limits(reals: list[Examination]) -> np.ndarray:
    """What the strongest peak of each telling kind stays under in 99 of 100 real pictures of each regime."""
    limits = np.full((len(REGIMES), len(TELLING_KINDS)), np.inf, np.float32)
    for row, regime in enumerate(REGIMES):
        readings = [one.findings["spectrum"].spectrum for one in reals if one.quality.regime == regime]
        strongest = [
            [max(peak.prominence_db for peak in reading.measured if peak.kind == kind) for kind in TELLING_KINDS]
            for reading in readings
            if reading
        ]
        if len(strongest) >= 100:
            limits[row] = np.quantile(strongest, 0.99, axis=0)
    return limits


def _simulator_arrays(generators: list[Generator]) -> Arrays:
    return {
        f"simulator.{number}.{name}": array.astype(np.float16)
        for number, generator in enumerate(generators)
        for name, array in weights_of(generator).items()
    }
