from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ganscope.engines.analysis import Analyser
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.display import mean_power
from ganscope.trainers import checkpoint
from ganscope.trainers.data.dataset import list_data, list_folder, split
from ganscope.trainers.data.survey import survey_folder
from ganscope.trainers.data.weights import balancing_weights
from ganscope.trainers.presets import PRESETS, UPSAMPLERS, Recipe, Simulation, SimulatorDesign, preset
from ganscope.trainers.run import Run
from ganscope.trainers.simulators.autogan import Generator, build_discriminator
from ganscope.trainers.simulators.saved import apply_simulator
from ganscope.trainers.simulators.simulation import AutoGAN
from ganscope.trainers.spectrum.training import train_spectrum
from tests.pictures import checkered, crops, encoded, noise, photo, save_all

TINY = Recipe(NetworkDesign(), 6, Simulation(1, 6, 32, ("transposed",), snapshots=2), density=15)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    save_all(folder / "real" / "crops", crops(24))
    save_all(folder / "fake" / "checkered", map(checkered, crops(24)))
    return folder


@pytest.mark.parametrize("upsampler", UPSAMPLERS)
@pytest.mark.parametrize("depth", range(2, 6))
def test_every_generator_keeps_the_size(upsampler, depth):
    assert Generator(SimulatorDesign(upsampler, depth, filters=4))(torch.zeros(2, 3, 64, 96)).shape == (2, 3, 64, 96)


def test_paper_preset_has_cyclegans_networks():
    design = PRESETS["paper"].simulation.designs()[0]
    sizes = [
        sum(part.numel() for part in net.parameters()) for net in (Generator(design), build_discriminator(design, 3))
    ]
    assert sizes == [11_378_179, 2_764_737]


def test_thorough_preset_covers_every_upsampler_and_depth():
    designs = PRESETS["thorough"].simulation.designs()
    assert {design.upsampler for design in designs} == set(UPSAMPLERS)
    assert {design.depth for design in designs} == {2, 3, 4, 5}
    assert {design.upsampler for design in preset("quick", ["nearest"]).simulation.designs()} == {"nearest"}


def test_autogan_learns_to_reconstruct():
    gan = AutoGAN(SimulatorDesign("transposed"), False, torch.device("cpu"), 0)
    batch = np.stack(list(crops(8, 32)))
    losses = [gan.step(batch, 0)["reconstruction"] for _ in range(40)]
    assert losses[-1] < losses[0] / 2


def test_training_stopped_in_any_stage_resumes_to_the_same_model(data, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_SECONDS", 0)
    photos = list_folder(data / "real", fake=False)
    unbroken = finish(train_spectrum(photos, TINY, Run(tmp_path / "a.safetensors", "", "m")))
    run = Run(tmp_path / "b.safetensors", "", "m")
    for stage in ("Cutting", "Training simulator", "Reconstructing", "Training the detector"):
        work = train_spectrum(photos, TINY, run)
        assert list(takewhile(lambda event, stage=stage: not (event.stage.startswith(stage) and event.done >= 3), work))
        work.close()
    events = []
    resumed = finish(train_spectrum(photos, TINY, run), events.append)
    assert (events[0].stage, events[0].done) == ("Training the detector", 3)
    assert resumed.card == unbroken.card
    assert all(np.array_equal(array, unbroken.arrays()[name]) for name, array in resumed.arrays().items())
    assert not run.work_folder.exists()
    assert resumed.card.simulated_fakes_only

    (tmp_path / "odd.png").write_bytes(encoded(photo().crop((0, 0, 301, 203))))
    redrawn = apply_simulator(resumed, 1, tmp_path / "odd.png")
    assert redrawn.size == (301, 203)
    assert any(peak.kind == "quarter" for peak in mean_power(redrawn).peaks())


def test_trained_detector_finds_the_artifact_in_another_photo(data, tmp_path):
    recipe = Recipe(NetworkDesign(), 60, jpeg=False, resize=False, edits=False, density=20)
    model = finish(train_spectrum(list_data(data), recipe, Run(tmp_path / "m.safetensors", "")))
    analyser = Analyser(Settings.current(["spectrum"], [model.path]))
    real, fake = (
        analyser.analyse_picture("", Picture(image)) for image in (photo("rocket"), checkered(photo("rocket")))
    )
    assert real.verdict != fake.verdict == "likely_generated"


def test_the_paper_preset_runs_from_its_starting_weights(tmp_path):
    import safetensors.torch
    import torchvision

    DOWNLOADS["resnet34"].target.unlink(missing_ok=True)
    save_all(tmp_path / "real", crops(5, 256))
    save_all(tmp_path / "fake", map(checkered, crops(5, 256)))
    paper = preset("paper", ["transposed"])
    recipe = replace(paper, steps=1, simulation=replace(paper.simulation, steps=1, patches=1), density=5)
    arguments = list_data(tmp_path), recipe, Run(tmp_path / "m.safetensors", "")
    with pytest.raises(Problem, match="models download resnet34"):
        finish(train_spectrum(*arguments))
    start = torchvision.models.resnet34().state_dict()
    safetensors.torch.save_file(start, DOWNLOADS["resnet34"].target)
    model = finish(train_spectrum(*arguments))
    assert np.allclose(model.arrays()["network.body.conv1.weight"], start["conv1.weight"], atol=0.01)
    assert (
        Analyser(Settings.current(["spectrum"], [model.path])).analyse_picture("", Picture(photo())).spectrum.tile_size
        == 224
    )


def test_held_out_source_never_trains(data):
    training, held_back = split(list_data(data), ["checkered"])
    assert {sample.source for sample in training} == {"crops"}
    assert not {sample.name for sample in training} & {sample.name for sample in held_back}
    assert sum(sample.unseen_source for sample in held_back) == 24
    with pytest.raises(Problem, match="no source named typo"):
        split(list_data(data), ["typo"])


@given(st.integers(0, 99))
def test_balancing_leaves_strata_saying_nothing_of_the_label(seed):
    random = np.random.default_rng(seed)
    strata = random.integers(0, 3, 3000)
    fake = random.random(3000) < np.array([0.2, 0.5, 0.7])[strata]
    weights = balancing_weights(fake, strata)
    assert np.allclose(np.bincount(strata, weights * fake), np.bincount(strata, weights * ~fake))


def test_survey_says_what_was_skipped_and_why(tmp_path):
    save_all(tmp_path, crops(22))
    (tmp_path / "copy.png").write_bytes((tmp_path / "000.png").read_bytes())
    (tmp_path / "cut.jpg").write_bytes(encoded(photo(), "JPEG")[:3000])
    noise(50, 50).save(tmp_path / "tiny.png")
    survey = finish(survey_folder(tmp_path))
    assert (len(survey.usable), survey.refusal) == (22, None)
    for (name, cause), expected in zip(survey.skipped, ("duplicate of 000.png", "truncated", "too small"), strict=True):
        assert expected in cause, name
    assert [word in " ".join(survey.advice) for word in ("under 200", "under 256", "compressed")] == [True, True, False]


@pytest.mark.parametrize("theirs", ["m.safetensors", "m.safetensors.work/notes.txt"])
def test_training_destroys_neither_a_users_file_nor_their_folder(data, tmp_path, ganscope, theirs):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_text("mine")
    assert "not a GANscope" in ganscope("train", "residual", data, "--out", tmp_path / "m.safetensors", status=2).stderr
    assert (tmp_path / theirs).read_text() == "mine"


def test_neither_an_evaluation_nor_an_export_replaces_an_input(data, tmp_path, ganscope):
    (tmp_path / "link").symlink_to(data / "real")
    (theirs := data / "real" / "photo.pdf").write_text("mine")
    (other := tmp_path / "other.safetensors").write_text("mine")
    ganscope("evaluate", data, "--out", tmp_path / "link" / "photo.pdf", status=2)
    ganscope("models", "export", "spectrum-2", "--out", other, status=2)
    assert theirs.read_text() == other.read_text() == "mine"
    theirs.unlink()
