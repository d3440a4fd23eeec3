from typing import get_args

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.areas.look import GRID
from ganscope.engines.areas.noise import STRIDE
from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.areas.decoded import SIDE, Decoded
from ganscope.trainers.areas.editing import Filling, with_area
from ganscope.trainers.areas.examples import Editor, random_edits
from ganscope.trainers.areas.noise import Patches, train_noise_network
from ganscope.trainers.areas.training import even_weights
from ganscope.trainers.data.dataset import list_labelled
from ganscope.trainers.data.patches import Cutting, build_bank
from ganscope.trainers.presets import SimulatorDesign
from ganscope.trainers.simulators.autogan import Generator
from tests.pictures import photo, save_all

SEEDS = st.integers(0, 10_000)


@pytest.fixture(scope="module")
def simulators():
    torch.manual_seed(0)
    return [Generator(SimulatorDesign("nearest", filters=4, blocks=1, outer_kernel=3))]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    real, fake = (save_all(tmp_path_factory.mktemp(name), [photo(name)]) for name in ("coffee", "chelsea"))
    return list_labelled(real, fake)


@given(seed=SEEDS, filling=st.sampled_from(get_args(Filling)))
def test_an_area_has_its_share_and_changes_nothing_outside_its_mask(simulators, seed, filling):
    ground, donor = photo().resize((300, 200)), photo("chelsea")
    image, mask = map(np.asarray, with_area(ground, donor, filling, 0.1, simulators, np.random.default_rng(seed)))
    assert mask.mean() / 255 == pytest.approx(0.1, abs=0.01)
    assert (image == ground)[mask == 0].all()
    assert (image != ground)[mask > 200].mean() > 0.5


@given(seed=SEEDS)
def test_a_blended_area_takes_its_tones_from_around_it(seed):
    ground, donor = Image.new("RGB", (200, 150), (40, 90, 200)), Image.new("RGB", (130, 130), (250, 10, 10))
    image, _ = with_area(ground, donor, "blended", 0.3, [], np.random.default_rng(seed))
    assert np.abs(np.asarray(image, int) - ground).max() <= 1


@given(seed=SEEDS)
def test_an_examples_cells_are_covered_as_its_picture_is(samples, simulators, tmp_path_factory, seed):
    plain, pasted = (edit._replace(shares=(0.1, 0.1)) for edit in random_edits(samples, [None, "pasted"], 2, 0, seed))
    editor = Editor(simulators, tmp_path_factory.getbasetemp())
    assert editor.example(plain).covered.tolist() == np.zeros((GRID, GRID)).tolist()
    assert editor.example(pasted).covered.mean() == pytest.approx(0.1, abs=0.015)


@given(st.lists(st.integers(1, 30), min_size=4, max_size=4))
def test_being_edited_says_nothing_of_being_generated_once_weighted(counts):
    labels = np.repeat([[False, False], [False, True], [True, False], [True, True]], counts, axis=0)
    weights = even_weights(labels)[:, 0]
    for edited in (False, True):
        among = labels[:, 1] == edited
        assert np.average(labels[among, 0], weights=weights[among]) == pytest.approx(0.5)


def test_the_noise_network_trains_on_every_kind_of_edit_and_resumes(samples, simulators, tmp_path, monkeypatch):
    monkeypatch.setattr("ganscope.trainers.areas.noise._BATCHES_FOR_ODDS", 3)
    bank = finish(build_bank(tmp_path / "all.patches", samples, Cutting(SIDE, density=4), 0))
    ground = Image.fromarray(bank[0])
    patches = Patches(bank, simulators, [Decoded(ground, ground.resize((SIDE, SIDE)), (4, 9))])
    pixels, labels = patches.batch(np.random.default_rng(0))
    outside, inside = patches.odds_beforehand()
    assert (pixels.shape[1], outside < 0 < inside) == (STRIDE * labels.shape[2], True)

    def training():
        spectrum = Settings.current().by_kind["spectrum"]
        return train_noise_network(tmp_path / "noise.checkpoint", patches, spectrum, 2, torch.device("cpu"))

    assert [np.isfinite(step.losses["detector"]) for step in training()] == [True, True]
    assert list(training()) == []
