"""Training a spectrum model from real photos, with collected fakes, simulated fakes or both."""

from collections.abc import Iterator

import msgspec
import numpy as np
from PIL import Image

from ganscope.engines.devices import choose_device, weights_of
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.spectrum.detector import SpectrumDetector
from ganscope.trainers.calibration.held_back import score_held_back
from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.data.dataset import Sample, split
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.presets import Recipe
from ganscope.trainers.run import Run
from ganscope.trainers.simulators.autogan import Generator
from ganscope.trainers.simulators.simulation import random_strengths, simulate, simulate_bank, train_simulators
from ganscope.trainers.spectrum.batches import BatchMaker
from ganscope.trainers.spectrum.classifier import fit_network, require_starting_weights

_SIMULATED_SIDE = 256


def train_spectrum(samples: list[Sample], recipe: Recipe, run: Run) -> Work[Model]:
    device = choose_device(run.device)
    require_starting_weights(recipe.network)
    samples = sorted(samples, key=lambda sample: sample.key)[: recipe.most_photos]
    training, held_back = split(samples, run.hold_out)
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
    fitting = fit_network(checkpoint, BatchMaker(banks, recipe), recipe.network, recipe.steps, device, run.seed)
    network = yield from as_part(fitting, 0.5 if plan else 0.04, 0.95)
    arrays = prefixed("network.", weights_of(network))
    simulated_only = not any(sample.fake for sample in samples)

    def counterparts(sample: Sample, image: Image.Image) -> Iterator[Image.Image]:
        if plan and simulated_only:
            random = sample.random(run.seed)
            photo = np.asarray(
                image.crop((0, 0, min(image.width, _SIMULATED_SIDE), min(image.height, _SIMULATED_SIDE)))
            )
            for index in random.permutation(len(generators))[:2]:
                strength = random_strengths(plan, 1, random)
                yield Image.fromarray(simulate(generators[index], photo[None], strength)[0])

    detector = SpectrumDetector(network, recipe.network, device)
    scores = yield from as_part(score_held_back(detector, held_back, counterparts), 0.95, 1)
    card = run.card("spectrum", samples, calibrate({"spectrum": scores.logit}, scores, simulated_only))
    card.preprocessing = msgspec.to_builtins(recipe.network)
    card.simulated_fakes_only = simulated_only
    if plan and simulated_only:
        finished = generators[plan.snapshots - 1 :: plan.snapshots]
        card.simulators = [msgspec.to_builtins(generator.design) for generator in finished]
        arrays |= _simulator_arrays(finished)
    return run.save(card, arrays | scores.arrays())


def _simulator_arrays(generators: list[Generator]) -> Arrays:
    return {
        f"simulator.{number}.{name}": array.astype(np.float16)
        for number, generator in enumerate(generators)
        for name, array in weights_of(generator).items()
    }
