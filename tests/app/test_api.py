import gc
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import psutil
import pytest
from PIL import ExifTags, Image

import ganscope
from ganscope.engines.outputs import kind_of
from tests.conftest import ROOT
from tests.pictures import crops, photo, save_all
from tests.waiting import alive, until

STATE = """
def state():
    import multiprocessing, os, signal, sys
    from PIL import Image, ImageFile
    Image.init()
    return (
        dict(os.environ), os.getcwd(), list(sys.path), multiprocessing.get_start_method(allow_none=True),
        signal.getsignal(signal.SIGINT), Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, sorted(Image.OPEN),
    )
before = state()
print("started")
"""
UNCHANGED = """
import sys
assert state() == before, [(now, then) for now, then in zip(state(), before) if now != then]
assert not {"torch", "PySide6", "matplotlib", "av", "c2pa"} & set(sys.modules)
"""


def score(image):
    record = ganscope.analyse(image, engines="spectrum")
    assert record.score is not None, record
    return record.score


def test_documented_examples_run_in_a_script_with_no_guard_beside_the_users_own_modules(tmp_path, monkeypatch):
    # A library in this process may have set it, which would hide that the script's process does.
    monkeypatch.delenv("KMP_INIT_AT_FORK", raising=False)
    shutil.copytree(ROOT / "resources" / "samples", tmp_path / "photos")
    (tmp_path / "resources").mkdir()
    for name in ("app.py", "engines.py", "main.py"):
        (tmp_path / name).write_text("raise SystemExit('The user\\'s own module was imported.')")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    assert len(examples) >= 5
    # The default engines would only make it slow.
    body = "\n".join(examples).replace('scan("photos")', 'scan("photos", engines="spectrum")')
    (tmp_path / "script.py").write_text(STATE + body + UNCHANGED)
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("started") == 1
    assert "likely_generated Desk 2 ('for court',) A grid of peaks." in result.stdout
    assert [kind_of(tmp_path / name) for name in ("report.pdf", "accused.csv")] == ["report", "report"]
    assert not list(tmp_path.glob("*-wal"))


def test_script_may_set_a_socket_timeout_fork_and_end_in_the_middle_of_a_scan(tmp_path):
    script = """
import os, socket, sys, ganscope
socket.setdefaulttimeout(0.01)
records = ganscope.scan(".", engines="spectrum", jobs=1)
next(records)
if os.fork() == 0:
    sys.exit()
os.wait()
print(next(records).status)
"""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    folder = save_all(tmp_path, crops(60, 128))
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=180)
    assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


def test_same_pixels_get_the_same_score_in_any_form(tmp_path):
    image = next(crops(1))
    pixels, exif = np.asarray(image), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for name in ("turned.png", "turned.tif"):
        image.transpose(Image.Transpose.ROTATE_90).save(tmp_path / name, exif=exif)
    forms = [
        tmp_path / "turned.png",
        Image.open(tmp_path / "turned.png"),
        Image.open(tmp_path / "turned.tif"),
        image.convert("RGBA"),
        pixels,
        np.asfortranarray(pixels),
        pixels.astype(np.int64),
        pixels.astype(np.uint16) * 257,
        pixels.astype(np.float32),
        np.asarray(image.convert("RGBA")),
    ]
    assert list(map(score, forms)) == [score(image)] * len(forms)
    assert score(np.asarray(image.convert("L"))) == score(image.convert("L"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ganscope.analyse(np.zeros((3, 200, 200))), "shape"),
        (lambda: ganscope.analyse(np.zeros((0, 0, 3))), "no pixels"),
        (lambda: ganscope.analyse(np.full((200, 200), -1.0)), "normalisation"),
        (lambda: ganscope.analyse(ROOT), "is a folder"),
        (lambda: ganscope.scan(".", engines="magic"), "engines spectrum"),
        (lambda: ganscope.scan(".", engines=[]), "engines spectrum"),
        (lambda: ganscope.scan(".", device="gpu"), "cuda"),
        (lambda: ganscope.scan(".", jobs=0), "at least one"),
        (lambda: ganscope.open_case("missing.ganscope"), "no case file"),
    ],
)
def test_wrong_argument_is_refused_at_once_with_its_cause(call, cause):
    with pytest.raises(ganscope.Problem, match=cause):
        call()


def test_unreadable_file_gives_a_record(tmp_path):
    assert ganscope.analyse(tmp_path / "missing.png", engines="spectrum").status == "error"


def test_dropped_scan_ends_its_workers_and_its_case_takes_marks_on_items(tmp_path):
    folder, path = save_all(tmp_path / "many", crops(3)), tmp_path / "a.ganscope"
    photo().save(tmp_path / "inner.png")
    with zipfile.ZipFile(folder / "0.zip", "w") as archive:
        archive.write(tmp_path / "inner.png", "inner.png")
    before = set(psutil.Process().children(recursive=True))
    records = ganscope.scan(folder, engines=["spectrum"], case=path, jobs=1)
    own, item = next(records), next(records)
    workers = set(psutil.Process().children(recursive=True)) - before
    del records
    gc.collect()
    assert workers
    until(lambda: not any(map(alive, workers)))
    with ganscope.open_case(path) as case:
        assert list(case.records())[:2] == [own, item]
        case.set_note(item.path, "Inside.")
        case.set_finding(own.path, "undecided")
        assert [(file.finding, file.note) for file in case.files()][:2] == [("undecided", ""), ("", "Inside.")]
        with pytest.raises(ganscope.Problem, match="not in this case"):
            case.file("elsewhere.png")
        with pytest.raises(ganscope.Problem, match="not_generated"):
            case.set_finding(own.path, "real")
