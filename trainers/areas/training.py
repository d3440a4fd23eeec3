"""Training the map: its noise network, its head on DINOv2, and its limits. Run as a module: DATA FEATURES OUT"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import safetensors.numpy
import torch
from PIL import Image
from scipy.stats import binom

from ganscope.engines.areas.look import READING
from ganscope.engines.areas.mapping import AreaMapper, MapViews
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.devices import choose_device, weights_of
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.progress import finish
from ganscope.engines.models.file import Arrays, prefixed, read_model
from ganscope.engines.registry import ENGINES
from ganscope.trainers.areas.decoded import decode_squares
from ganscope.trainers.areas.editing import Filling
from ganscope.trainers.areas.examples import Editor, random_edits
from ganscope.trainers.areas.noise import Patches, train_noise_network
from ganscope.trainers.data.dataset import Sample, by_source, describe, fingerprint, list_data
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.heads.examples import Labels
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.presets import Simulation
from ganscope.trainers.simulators.simulation import train_simulators

_OF_A_SOURCE, _ONE_GROUP_HELD_OUT_IN = 120, 5
_CUTTING = Cutting(176, density=20)
_SIMULATION = Simulation(count=5, steps=400, patches=0, snapshots=1)
_DECODED, _NOISE_STEPS = 640, 6000
_EDITS, _FAKE_GROUNDS = 7000, 0.25
_FILLINGS: tuple[Filling | None, ...] = (
    None, None, "pasted", "pasted", "pasted", "pasted", "blended", "healed", "redrawn", "redrawn",
)  # fmt: skip
_RECIPE = HeadRecipe(hidden=64, epochs=6, rate=5e-4, decay=2, dropout=0.3)
# Of held-out photos with an edit. The engines would clear under half of them, so under 5% get through.
_CALIBRATION_EDITS, _MOST_MISSED = 200, 0.1
_LARGE_SHARE, _SMALL_SHARE = 1 / 10, 1 / 40
_UNTOUCHED_OUTLINED = 0.05


def write_area_map(data: Path, features: Path, out: Path) -> None:
    samples, device = list_data(data), choose_device("auto")
    training, held_out = _split_by_group(samples)
    folder = features / f"areas-{fingerprint(training, _CUTTING, _SIMULATION)}"
    bank = finish(build_bank(folder / "all.patches", training, _CUTTING, 0))
    simulators = finish(train_simulators(folder, bank, _SIMULATION, device, 0))
    reals = np.random.default_rng(0).permutation(np.flatnonzero(bank.traits[:, 0] == 0))[:_DECODED]
    decoded = finish(decode_squares(folder / "decoded", [Image.fromarray(bank[index]) for index in reals], device))
    patches, spectrum = Patches(bank, simulators, decoded), read_model(ENGINES["spectrum"].shipped_model)
    checkpoint = folder / f"noise-{fingerprint([], spectrum.sha256, _DECODED, _NOISE_STEPS)}.checkpoint"
    noise = finish(train_noise_network(checkpoint, patches, spectrum, _NOISE_STEPS, device))
    editor = Editor(simulators, folder)
    arrays = prefixed("noise.", weights_of(noise)) | prefixed("look.", _fit_look(editor, training, device))
    peaks = partial(_peaks, AreaMapper(device, arrays), editor, held_out)
    arrays |= {
        "uneven_from": np.array(_limit_for_clearing(peaks)),
        "stands_out_from": np.array(_limit_for_outlines(peaks)),
    }
    metadata = {
        "command": "python -m ganscope.trainers.areas.training train features models/area-map.safetensors",
        "seed": "0",
        "data": describe(samples),
        "terms": "Non-commercial research only, as the images are.",
    }
    write_whole(out, safetensors.numpy.save(arrays, metadata))


def _split_by_group(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    some = [sample for group in by_source(samples) for sample in group[:_OF_A_SOURCE]]
    held_out = set(sorted({sample.group for sample in some})[::_ONE_GROUP_HELD_OUT_IN])
    return [one for one in some if one.group not in held_out], [one for one in some if one.group in held_out]


def _fit_look(editor: Editor, samples: list[Sample], device: torch.device) -> Arrays:
    rows = editor.rows(list(random_edits(samples, _FILLINGS, _EDITS, _FAKE_GROUNDS, 0)), Backbone(READING, device))
    labels = Labels(rows["labels"], rows["folds"], even_weights(rows["labels"]))
    return finish(fit_head(rows["features"], labels, _RECIPE, device, 0)).arrays


def even_weights(labels: np.ndarray) -> np.ndarray:
    """Generated cells weigh as much as real ones, both inside an edited area and outside: a seam is no evidence."""
    _, groups, counts = np.unique(labels, return_inverse=True, return_counts=True, axis=0)
    return np.column_stack([1 / counts[groups.ravel()], np.ones(len(labels))])


def _peaks(
    mapper: AreaMapper,
    editor: Editor,
    samples: list[Sample],
    fillings: Sequence[Filling | None],
    share: float,
    count: int,
) -> list[float]:
    """The highest cell in each of so many real photos with an edit of this share, in rising order."""
    photos = [sample for sample in samples if sample.fake or sample.family in ("photo", "face", "")]
    edits = (edit._replace(shares=(share, share)) for edit in random_edits(photos, fillings, count, 0, 1))
    maps = (next(mapper.maps([MapViews.of(editor.example(edit).picture)])) for edit in edits)
    return sorted(float(one.foreign.max()) for one in maps)


def _limit_for_clearing(peaks: Callable[..., list[float]]) -> float:
    """Low enough for each kind of large edit, and for small ones of all kinds together."""
    # With 95% confidence, since this is the promise and a tail of so few is uncertain.
    allowed = int(binom.ppf(0.05, _CALIBRATION_EDITS, _MOST_MISSED)) - 1
    large = (peaks([filling], _LARGE_SHARE, _CALIBRATION_EDITS)[allowed] for filling in get_args(Filling))
    small = peaks(get_args(Filling), _SMALL_SHARE, 2 * _CALIBRATION_EDITS)
    return min(*large, small[int(_MOST_MISSED * len(small))])


def _limit_for_outlines(peaks: Callable[..., list[float]]) -> float:
    untouched = peaks([None], 0, 2 * _CALIBRATION_EDITS)
    return untouched[-round(_UNTOUCHED_OUTLINED * len(untouched))]


if __name__ == "__main__":
    write_area_map(*map(Path, sys.argv[1:]))
