import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs
from PIL import Image

from ganscope.engines.analysis import Analyser
from ganscope.engines.examiner import Examiner
from ganscope.engines.landmarks.faces import FaceReader, face_reader
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import write_model
from ganscope.engines.models.store import models_in_use
from ganscope.engines.settings import Settings
from tests.conftest import ROOT
from tests.pictures import CORPUS, encoded, needs_corpus, photo, portrait

NOSE = np.array([128, 126])


@pytest.fixture(scope="module")
def analyser(session_home):
    return Analyser(Settings.current(["spectrum", "landmarks"], device="cpu"))


@pytest.fixture(scope="module")
def reader():
    return FaceReader("dlib", torch.device("cpu"))


def nose(face):
    return np.array(face.landmarks[30])


@needs_corpus
def test_median_error_is_within_five_percent_of_the_eye_distance(analyser):
    errors = []
    for path in sorted((CORPUS / "landmarks").glob("*.png")):
        truth = np.loadtxt(path.with_suffix(".pts"), skiprows=3, max_rows=68) - 1
        distances = [
            np.linalg.norm(face.landmarks - truth, axis=1).mean() for face in analyser.analyse(str(path)).faces
        ]
        errors.append(min(distances, default=np.inf) / np.linalg.norm(truth[36] - truth[45]))
    assert len(errors) == 20
    assert np.median(errors) <= 0.05


def test_every_face_of_a_group_is_found_and_a_crowd_scores_as_its_members(analyse):
    group = Image.new("RGB", (768, 512))
    for number in range(6):
        group.paste(portrait(), (number % 3 * 256, number // 3 * 256))
    record = analyse(encoded(group))
    assert len(record.faces) == 6
    assert all(np.abs(nose(face) % 256 - NOSE).max() < 6 and len(face.landmarks) == 68 for face in record.faces)
    crowd = Examiner(Settings.current(["landmarks"], device="cpu")).examine(Picture(group)).findings["landmarks"]
    assert crowd.logits["landmarks"] == pytest.approx(np.mean([logit for _, logit in crowd.faces]), abs=1e-5)


def test_face_is_found_in_a_rotated_phone_portrait(analyse):
    exif = Image.Exif()
    exif[0x0112] = 6
    (face,) = analyse(encoded(portrait().transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=92)).faces
    assert np.abs(nose(face) - NOSE).max() < 6


def test_face_is_found_in_an_extreme_close_up(analyser):
    (face,) = analyser.analyse_picture("", Picture(portrait().resize((900, 900), box=(83, 78, 173, 168)))).faces
    assert np.abs(nose(face) / 10 + (83, 78) - NOSE).max() < 6


def test_face_is_found_in_a_very_large_photo(analyser):
    large = Image.new("RGB", (8000, 6000), "grey")
    large.paste(portrait().resize((1536, 1536)), (5000, 3000))
    (face,) = analyser.analyse_picture("", Picture(large)).faces
    assert np.abs((nose(face) - (5000, 3000)) / 6 - NOSE).max() < 6


@given(st.floats(0.85, 6), st.floats(0, 1), st.floats(0, 1), st.floats(-20, 20))
def test_a_face_of_any_size_place_and_tilt_is_found_once(reader, scale, across, down, degrees):
    face = scaled(portrait().rotate(degrees, Image.Resampling.BICUBIC, center=tuple(NOSE)), scale)
    scene = photo("coffee").resize((2100, 1600))
    corner = (np.subtract(scene.size, face.size) * (across, down)).astype(int)
    scene.paste(face, tuple(corner.tolist()))
    (found,) = reader.faces(Picture(scene))
    assert np.abs((nose(found) - corner) / scale - NOSE).max() < 6


def test_a_small_face_is_found_beside_a_close_up(reader):
    scene = portrait().resize((1400, 1400), box=(53, 48, 203, 198))
    scene.paste(portrait(), (1140, 1140))
    large, small = reader.faces(Picture(scene))
    assert large.box[2] - large.box[0] > 700
    assert np.abs(nose(small) - 1140 - NOSE).max() < 6


@pytest.mark.parametrize("name", ["coffee", "rocket", "brick", "grass", "hubble_deep_field", "page"])
def test_no_face_is_found_where_there_is_none(reader, name):
    assert reader.faces(Picture(photo(name).convert("RGB")), any_way_up=True) == []


@needs_corpus
def test_a_screw_is_not_a_face(analyser):
    assert analyser.analyse(str(CORPUS / "formats" / "heic_iphone_p3.heic")).faces == []


def test_no_face_is_a_stated_reason_and_the_other_engines_answer(analyse):
    record = analyse(encoded(photo("rocket")))
    assert record.faces == []
    assert record.score is not None
    assert any("No frontal face" in reason for reason in record.reasons)


def test_missing_predictor_is_a_stated_reason(monkeypatch, home):
    (home / "downloads" / "checkpoints" / DOWNLOADS["dlib"].file_name).unlink(missing_ok=True)
    monkeypatch.setitem(DOWNLOADS, "dlib", replace(DOWNLOADS["dlib"], system_folder=None))
    record = Analyser(Settings.current(["spectrum", "landmarks"])).analyse_picture("", Picture(portrait()))
    assert record.spectrum is not None
    assert any("models download dlib" in reason for reason in record.reasons)
    assert "landmarks" not in [model.kind for model in record.models]


def test_damaged_predictor_is_a_stated_reason():
    DOWNLOADS["dlib"].target.unlink(missing_ok=True)
    DOWNLOADS["dlib"].target.write_bytes(b"rubbish")
    face_reader.cache_clear()
    record = Analyser(Settings.current(["spectrum", "landmarks"])).analyse_picture("", Picture(portrait()))
    assert record.spectrum is not None
    assert any("is damaged. Install it again" in reason for reason in record.reasons)


@pytest.fixture
def fan_model(tmp_path):
    shipped = models_in_use()["landmarks"]
    return write_model(
        tmp_path / "fan.safetensors", structs.replace(shipped.card, locator="fan"), shipped.arrays()
    ).path


def test_an_svm_never_scores_the_points_of_another_locator(fan_model):
    DOWNLOADS["fan"].target.unlink(missing_ok=True)
    record = Analyser(Settings.current(["landmarks"], [fan_model])).analyse_picture("", Picture(portrait()))
    assert (record.faces, record.score) == ([], None)
    assert any("models download fan" in reason for reason in record.reasons)


def test_fan_runs_through_its_real_library_with_seeded_weights():
    """In a process of its own, as in the product, because OpenCV's Qt plug-in must stay out of the window's."""
    DOWNLOADS["fan"].target.unlink(missing_ok=True)
    script = """
import torch
from face_alignment.models import FAN
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.landmarks.faces import FaceReader
from ganscope.engines.media.picture import Picture
from tests.pictures import portrait
torch.manual_seed(0)
torch.save(FAN(4).state_dict(), DOWNLOADS["fan"].target)
(face,) = FaceReader("fan", torch.device("cpu")).faces(Picture(portrait()))
print(len(face.landmarks), torch.tensor(face.landmarks).isfinite().all().item())
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=False)
    assert result.stdout.split() == ["68", "True"], result.stderr
