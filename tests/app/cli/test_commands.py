import csv
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ganscope.engines.models.file import read_model
from tests.conftest import COMMAND, ROOT
from tests.pictures import checkered, crops, photo, portrait, save_all

CONTRACT = {
    "path",
    "sha256",
    "status",
    "error",
    "width",
    "height",
    "verdict",
    "score",
    "reasons",
    "spectrum",
    "faces",
    "provenance",
    "models",
}


def test_scan_prints_the_contracts_records_and_changes_no_file(ganscope, tmp_path):
    portrait().save(tmp_path / "a.png")
    photo().convert("L").save(tmp_path / "b.jpg")
    (tmp_path / "c.jpg").write_bytes(b"")
    photo().save(tmp_path / "d.png")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    face, grey, empty, last = records = list(
        map(json.loads, ganscope("scan", tmp_path, "--format", "jsonl", status=1).stdout.splitlines())
    )
    assert all(record.keys() >= CONTRACT for record in records)
    assert face["sha256"] == hashlib.sha256(before[tmp_path / "a.png"][0]).hexdigest()
    assert np.shape(face["faces"][0]["landmarks"]) == (68, 2)
    assert all(0 <= score <= 1 for score in (face["score"], face["spectrum"]["score"], face["faces"][0]["score"]))
    assert {"name", "sha256"} <= face["models"][0].keys()
    assert (grey["status"], last["status"], grey["faces"]) == ("ok", "ok", [])
    assert (empty["status"], empty["error"], empty["verdict"]) == ("error", "The file is empty.", None)
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}


def test_table_and_csv_keep_names_as_text(ganscope, tmp_path):
    names = ["=1+2.png", "a\x1b[2J\nb.png"]
    for name in names:
        photo().save(tmp_path / name)
    table = ganscope("scan", *names, "--engines", "spectrum", cwd=tmp_path).stdout
    assert len(table.splitlines()) == 3
    assert "\x1b" not in table
    rows = csv.DictReader(
        io.StringIO(ganscope("scan", *names, "--engines", "spectrum", "--format", "csv", cwd=tmp_path).stdout)
    )
    assert [row["path"] for row in rows] == ["'=1+2.png", names[1]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scan"], "PATH"),
        (["scan", ".", "--engines", "magic"], "not one of"),
        (["scan", ".", "--jobs", "0"], "above 0"),
        (["scan", ".", "--model", "missing.safetensors"], "cannot be read"),
        (["report", "missing.ganscope", "--out", "r.pdf"], "no case file"),
        (["train", "simulator", ".", "--out", "m.safetensors"], "is empty"),
        (["evaluate", "."], "no folder"),
        (["models", "choose", "nothing"], "no model"),
    ],
)
def test_wrong_call_exits_with_2_and_says_why(ganscope, tmp_path, arguments, cause):
    assert cause in ganscope(*arguments, status=2, cwd=tmp_path).stderr


def test_without_a_display_it_names_scan(ganscope):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    assert "ganscope scan" in ganscope(status=2, env=environment).stderr


@pytest.mark.parametrize("command", ["", "scan", "train", "models"])
def test_help_imports_no_torch(ganscope, command):
    result = ganscope(*command.split(), "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "usage" in result.stdout
    assert "argparse" in result.stderr
    assert "torch" not in result.stderr


def test_train_every_engine_fuse_them_and_evaluate(ganscope, tmp_path):
    random = np.random.default_rng(0)
    faces = [
        portrait().rotate(random.uniform(-12, 12), Image.Resampling.BICUBIC).crop((40, 20, 216, 196)) for _ in range(16)
    ]
    save_all(tmp_path / "data" / "real" / "faces", faces)
    save_all(tmp_path / "data" / "fake" / "grid", map(checkered, faces))
    models = [tmp_path / f"{kind}.safetensors" for kind in ("spectrum", "landmarks", "backbone")]
    for model, options in zip(models, (["--steps", "40", "--no-jpeg", "--no-resize"], [], []), strict=True):
        result = ganscope("train", model.stem, tmp_path / "data", "--out", model, "--seed", "3", *options)
        assert ("%|" in result.stderr, read_model(model).card.seed) == (True, 3)
    models.append(tmp_path / "fusion.safetensors")
    ganscope("train", "fusion", *models[:3], "--out", models[3])
    assert len(read_model(models[3]).card.calibration) == 21
    chosen = [part for model in models for part in ("--model", model)]
    text = ganscope(
        "evaluate", tmp_path / "data", *chosen, "--condition", "original,paper-jpeg", "--out", tmp_path / "e.json"
    ).stdout
    assert "fake/grid" in text
    assert "file format and size alone" in text
    evaluation = json.loads((tmp_path / "e.json").read_text())
    assert evaluation["conditions"][0]["auroc"]["value"] > 0.95
    assert len(evaluation["trials"]) == 64
    ganscope("models", "choose", models[0])
    assert [line.split()[2] for line in ganscope("models", "list").stdout.splitlines() if "in use" in line][
        -1
    ] == "spectrum"


def test_wheel_holds_all_that_a_scan_and_the_window_need(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--no-build-isolation",
            "--target",
            tmp_path / "site",
            source,
        ],
        check=True,
    )
    save_all(tmp_path / "evidence", crops(1))
    script = """
import sys, main, resources
from PySide6.QtWidgets import QApplication
from ganscope.app.gui.main_window import MainWindow
application = QApplication()
print(resources.RESOURCES.parent.name, len(MainWindow().welcome.samples) > 0)
for arguments in ("scan evidence --case c.ganscope", "report c.ganscope --out r.html"):
    sys.argv[1:] = arguments.split()
    assert main.main() == 0
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script], text=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}
    )
    assert output.startswith("site True")
    assert "000.png" in (tmp_path / "r.html").read_text()


def test_forbidden_file_and_folder_are_listed_with_the_cause_and_the_rest_is_read(tmp_path):
    save_all(tmp_path / "a folder", crops(1)).chmod(0)
    (save_all(tmp_path, crops(2)) / "000.png").chmod(0)
    # Root reads everything unless it gives up these two rights.
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    command = [*as_a_user, *COMMAND, "scan", tmp_path, "--engines", "spectrum", "--format", "jsonl"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    (tmp_path / "a folder").chmod(0o700)
    assert [json.loads(line)["error"] for line in result.stdout.splitlines()] == [
        "The file cannot be read: Permission denied.",
        None,
        "The folder cannot be read: Permission denied.",
    ]
    assert result.returncode == 1
