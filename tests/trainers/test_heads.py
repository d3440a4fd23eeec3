import csv
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFilter

from ganscope.engines.analysis import Analyser
from ganscope.engines.backbone.design import BackboneDesign, Reading
from ganscope.engines.faces.detector import FaceDesign
from ganscope.engines.heads import Head
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES
from ganscope.engines.settings import Settings
from ganscope.trainers.backbone import teaching, training
from ganscope.trainers.calibration.fusion import train_fusion
from ganscope.trainers.data import handling
from ganscope.trainers.data.dataset import list_data, list_folder
from ganscope.trainers.faces import training as face_training
from ganscope.trainers.heads import extraction
from ganscope.trainers.heads.examples import FOLDS, HELD_OUT, Labels, gather_examples
from ganscope.trainers.heads.fitting import HeadRecipe, fit_head
from ganscope.trainers.heads.pictures import WholePictures
from ganscope.trainers.heads.ridge import fit_ridge
from ganscope.trainers.residual.training import train_residual
from ganscope.trainers.run import Run
from tests.pictures import checkered, crops, photo, portrait, save_all

CPU = torch.device("cpu")
SHALLOW = BackboneDesign(first=Reading("dinov2-small", 1, 1, 2), second=Reading("dinov2-small", 1, 1, 3))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, pictures = tmp_path_factory.mktemp("data"), list(crops(20))
    for number in range(5):
        save_all(folder / "real" / f"camera-{number}", pictures[number::5])
        save_all(folder / "fake" / f"maker-{number}", map(checkered, pictures[number::5]))
    return folder


def test_out_of_fold_logits_know_nothing_of_their_rows_and_the_stored_head_is_the_one_for_all():
    random = np.random.default_rng(0)
    features, fake = random.normal(size=(400, 600)).astype(np.float32), random.random(400) < 0.5
    folds = np.where(np.arange(400) < 40, HELD_OUT, np.arange(400) % FOLDS)
    recipe = HeadRecipe(hidden=16, epochs=30, rate=3e-3, decay=0, dropout=0)
    fitted = finish(fit_head(features.copy(), Labels(fake, folds, np.ones((400, 1))), recipe, CPU, 0))
    stored = Head(fitted.arrays, CPU)(torch.from_numpy(features)).numpy()
    assert np.mean((stored[40:, 0] > 0) == fake[40:]) > 0.95
    assert np.mean((fitted.logits[:, 0] > 0) == fake) == pytest.approx(0.5, abs=0.08)
    assert stored[:40] == pytest.approx(fitted.logits[:40], abs=0.1)


@given(st.integers(0, 99), st.floats(0.05, 2))
def test_ridge_heads_solve_their_normal_equations_each_without_its_fold(seed, penalty):
    random, folds = np.random.default_rng(seed), np.arange(60) % FOLDS
    features, fake = random.normal(size=(60, 8)).astype(np.float32), np.arange(60) % 3 == 0
    fitted = finish(fit_ridge(features.copy(), Labels(fake, folds, np.ones((60, 1))), [penalty], CPU))
    head = fitted.arrays
    rows = np.column_stack([(features - head["mean"]) / head["deviation"], np.full(60, 5)])

    def solved(learned):
        weights = learned / (2 * np.where(fake, (learned & fake).sum(), (learned & ~fake).sum()))
        return rows @ np.linalg.solve(
            (rows.T * weights) @ rows + penalty * np.eye(9), rows.T @ (weights * (2 * fake - 1))
        )

    assert rows[:, :8] @ head["weights"][:, 0] + head["bias"] == pytest.approx(solved(folds >= 0), abs=0.01)
    assert fitted.logits[folds == 2, 0] == pytest.approx(solved(folds != 2)[folds == 2], abs=0.01)


def test_sources_of_one_group_stay_in_one_fold_and_a_wrong_kind_is_named(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "data")
    samples = list_data(copy)
    with (copy / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([("file", "group"), *((one.name, one.source[-1]) for one in samples)])
    examples = finish(gather_examples(list_data(copy), Run(tmp_path / "m.safetensors", ""), WholePictures()))
    pairs = {(sample.source[-1], fold) for sample, fold in zip(examples.samples, examples.folds.tolist(), strict=True)}
    assert len(pairs) == len(dict(pairs)) == len({fold for _, fold in pairs}) == FOLDS
    (copy / "labels.csv").write_text(f"file,kind\n{samples[0].name},diffusion\n")
    with pytest.raises(Problem, match="the kind 'diffusion'"):
        list_data(copy)


def test_trained_heads_share_features_join_and_find_the_artifact_in_another_photo(data, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "BackboneDesign", lambda: SHALLOW)
    monkeypatch.setattr(training, "RECIPES", dict.fromkeys(training.RECIPES, HeadRecipe(4, 5, 3e-3, 1, 0.1)))
    samples = list_data(data)

    def run(name):
        return Run(tmp_path / f"{name}.safetensors", "", device="cpu", features=tmp_path / "features")

    backbone = finish(training.train_backbone(samples, run("backbone")))
    monkeypatch.setattr(extraction, "_rows_of", lambda *_, **__: pytest.fail("The features were extracted again."))
    residual = finish(train_residual(samples, run("residual")))
    assert set(HeldBack.of(residual).identity) == set(HeldBack.of(backbone).identity)
    fusion = finish(train_fusion([backbone, residual], run("fusion")))
    analyser = Analyser(Settings.current(["backbone", "residual"], [backbone.path, residual.path, fusion.path], "cpu"))
    real, fake = (analyser.analyse_picture("", Picture(one)) for one in (photo("rocket"), checkered(photo("rocket"))))
    assert real.score < 0.5 < fake.score
    assert fake.likelihood_ratio <= 20


def test_a_face_head_learns_from_portraits_and_joins_an_engine_that_judges_every_picture(data, tmp_path, monkeypatch):
    monkeypatch.setattr(face_training, "FaceDesign", lambda: FaceDesign(reading=SHALLOW.first))
    monkeypatch.setattr(handling, "MOST_VARIANTS", 3)
    copy, portraits = shutil.copytree(data, tmp_path / "data"), [portrait().rotate(angle) for angle in range(-5, 5)]
    for number in range(5):
        save_all(copy / "real" / f"studio-{number}", portraits[number::5])
        save_all(copy / "fake" / f"painter-{number}", (checkered(one, 20) for one in portraits[number::5]))
    samples = list_data(copy)
    faces, residual = (
        finish(train(samples, Run(tmp_path / f"{train.__name__}.safetensors", "", device="cpu")))
        for train in (face_training.train_faces, train_residual)
    )
    rows, sources = HeldBack.of(faces), {sample.key: sample.source for sample in samples}
    assert {"studio", "painter"} <= {sources[key].split("-")[0] for key in rows.key.tolist()}
    assert REGIMES.index("face") in rows.regime
    assert len(set(rows.key)) < len(samples)
    fusion = finish(train_fusion([faces, residual], Run(tmp_path / "fusion.safetensors", "")))
    counted = {tuple(one.engines): 0 for one in fusion.card.measured}
    for one in fusion.card.measured:
        counted[tuple(one.engines)] += one.rates.real
    assert counted["residual",] > counted["faces",]
    analyser = Analyser(Settings.current(["faces"], [faces.path, fusion.path], "cpu"))
    real, fake = (analyser.analyse_picture("", Picture(one)) for one in (portrait(), checkered(portrait(), 20)))
    assert real.score < 0.5 < fake.score


def test_a_taught_head_finds_its_generator_and_leaves_the_shipped_heads_as_they_were(tmp_path, monkeypatch, analyser):
    monkeypatch.setattr(teaching, "LEAST_EXAMPLES", 8)
    monkeypatch.setattr(teaching, "LEAST_REALS", 4)

    def embossed(image):
        return image.filter(ImageFilter.EMBOSS)

    examples = list_folder(save_all(tmp_path / "examples", map(embossed, crops(8, 224))), fake=True)
    reals = list_folder(save_all(tmp_path / "reals", crops(4, 224)), fake=False)
    with pytest.raises(Problem, match="needs 8 usable examples"):
        finish(teaching.teach(examples[:7], reals, Run(tmp_path / "few.safetensors", "")))
    taught = finish(teaching.teach(examples, reals, Run(tmp_path / "poster.safetensors", "")))
    assert taught.detections.after > taught.detections.before
    assert taught.false_alarms == (0, 0, 4)
    picture = Picture(photo("rocket"))
    shipped, extended = (
        one.parts_of(picture)[0].examination.logits
        for one in (analyser, Analyser(Settings.current(overrides=[taught.model.path], device="cpu")))
    )
    assert extended.pop("backbone.taught-0") < 0
    assert extended == shipped
