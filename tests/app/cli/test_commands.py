import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from ganscope.engines.models.file import read_model
from tests.conftest import ROOT
from tests.pictures import checkered, portrait, save_all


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


def test_train_engines_fuse_them_and_evaluate(ganscope, tmp_path):
    random = np.random.default_rng(0)
    faces = [
        portrait().rotate(random.uniform(-12, 12), Image.Resampling.BICUBIC).crop((40, 20, 216, 196)) for _ in range(16)
    ]
    save_all(tmp_path / "data" / "real" / "faces", faces)
    save_all(tmp_path / "data" / "fake" / "grid", map(checkered, faces))
    models = [tmp_path / f"{kind}.safetensors" for kind in ("spectrum", "landmarks", "residual")]
    for model, options in zip(models, (["--steps", "40", "--no-jpeg", "--no-resize"], [], []), strict=True):
        result = ganscope("train", model.stem, tmp_path / "data", "--out", model, "--seed", "3", *options)
        assert ("%|" in result.stderr, read_model(model).card.seed) == (True, 3)
    models.append(tmp_path / "fusion.safetensors")
    ganscope("train", "fusion", *models[:3], "--out", models[3])
    assert len(read_model(models[3]).card.calibration) == 7 * 4  # each choice of engines, in each regime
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


def test_wheel_holds_every_source_file_under_one_name(tmp_path):
    folders = ("app", "engines", "resources", "trainers")
    # As a checkout on Windows has it, without the links in ganscope/.
    for name in (*folders, "ganscope"):
        ignored = shutil.ignore_patterns("__pycache__", *(folders if name == "ganscope" else ()))
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignored)
    wanted = {
        str("ganscope" / path.relative_to(tmp_path / "ganscope" if path.parent.name == "ganscope" else tmp_path))
        for path in tmp_path.rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "main.py"):
        shutil.copy(ROOT / name, tmp_path)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
