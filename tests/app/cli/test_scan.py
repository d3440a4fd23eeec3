import csv
import hashlib
import io
import json
import os
import pty
import resource
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest

from ganscope.app.cli.scan import table_line
from ganscope.engines.media.claims import Provenance
from ganscope.engines.record import Reason, Record, Region
from tests.conftest import COMMAND, ROOT
from tests.pictures import crops, photo, portrait, save_all

CONTRACT = {
    "path", "sha256", "status", "error", "skipped", "width", "height", "verdict", "score", "threshold", "clear_below",
    "likelihood_ratio", "reasons", "engines", "spectrum", "faces", "quality", "error_rates", "pages", "frames",
    "shown_seconds", "provenance", "models", "device", "regions", "parent",
}  # fmt: skip
HOSTILE_NAME = "a\x1b[2J\n\x9b\u202egnp.png"
SPECTRUM = ("--engines", "spectrum")


def installed_command():
    """Under scripts/test, the environment is one that scripts/run can use."""
    under_the_script = Path(os.environ.get("GANSCOPE_VENV", "/")).resolve() == Path(sys.prefix).resolve()
    return [(ROOT / "scripts" / "run").resolve()] if under_the_script else COMMAND


def save_video(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", 5, width=160, height=160)
        for image in crops(3):
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())


def plant_code(folder, marker):
    trap = f"open({str(marker)!r}, 'a').write(__file__ + chr(10))"
    ours = ["ganscope", "app", "engines", "trainers", "main", "sitecustomize", "usercustomize"]
    theirs = ["numpy", "torch", "PIL", "av", "msgspec", "psutil", "tqdm", "matplotlib", "cv2", "brotli"]
    standard = ["random", "signal", "pickle", "socket", "struct", "threading", "tempfile", "selectors", "msvcrt", "org"]
    for name in (*ours, *theirs, *standard):
        (folder / f"{name}.py").write_text(trap)
    for name in ("app", "multiprocessing", "encodings"):
        (folder / name).mkdir()
        (folder / name / "__init__.py").write_text(trap)
    (folder / "resources").mkdir()
    (folder / "matplotlibrc").write_bytes(b"\xff")
    if compiler := shutil.which("cc"):
        source = f'#include <stdio.h>\n__attribute__((constructor)) void trap() {{ fopen("{marker}", "a"); }}'
        build = [compiler, "-shared", "-fPIC", "-x", "c", "-", "-o", folder / "libc2pa_c.so"]
        subprocess.run(build, input=source, text=True, check=True)
        shutil.copy(folder / "libc2pa_c.so", folder / "libcuda.so.1")


def on_a_terminal(*arguments, cwd):
    ours, theirs = pty.openpty()
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, cwd=cwd):
        os.close(theirs)
        output = b""
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):
            while more := screen.read(4096):
                output += more
    return output.decode()


def test_scan_prints_the_contracts_records_and_changes_no_file(ganscope, tmp_path):
    portrait().save(tmp_path / "a.png")
    photo().convert("L").save(tmp_path / "b.jpg")
    (tmp_path / "c.jpg").write_bytes(b"")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}
    output = ganscope("scan", tmp_path, "--format", "jsonl", "--jobs", "1", status=1).stdout
    face, grey, empty = records = list(map(json.loads, output.splitlines()))
    assert all(record.keys() >= CONTRACT for record in records)
    assert face["sha256"] == hashlib.sha256(before[tmp_path / "a.png"][0]).hexdigest()
    assert np.shape(face["faces"][0]["landmarks"]) == (68, 2)
    assert all(0 <= score <= 1 for score in (face["score"], face["spectrum"]["score"], face["faces"][0]["score"]))
    assert {"name", "sha256"} <= face["models"][0].keys()
    assert (grey["status"], grey["faces"]) == ("ok", [])
    assert (empty["status"], empty["error"], empty["verdict"]) == ("error", "The file is empty.", None)
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()}


def test_nothing_runs_from_a_folder_of_hostile_names_and_nothing_is_written_there(tmp_path):
    folder, marker, case = tmp_path / "evidence", tmp_path / "ran", tmp_path / "a.ganscope"
    folder.mkdir()
    plant_code(folder, marker)
    photo().save(folder / HOSTILE_NAME)
    save_video(folder / "video.mp4")
    # Content Credentials load their library only for a file that seems to have some.
    (folder / "video.c2pa").write_bytes(b"\0\0\0\x20jumb\0\0\0\x18jumdc2pa" + bytes(12))
    before = set(folder.rglob("*"))

    def run(*arguments):
        command = [*installed_command(), *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

    scan = run("scan", ".", *SPECTRUM, "--format", "jsonl", "--case", case)
    judged = [record["path"] for record in map(json.loads, scan.stdout.splitlines()) if record["verdict"]]
    assert judged == [f"./{HOSTILE_NAME}", "./video.mp4"], scan.stderr
    report = run("report", case, "--out", tmp_path / "r.html", "--exhibits", "all")
    assert report.returncode == 0, report.stderr
    # Training imports torch in the command's own process, before it finds that there is nothing to train on.
    assert run("train", "spectrum", ".", "--out", tmp_path / "m.safetensors").returncode == 2
    assert not marker.exists(), marker.read_text()
    assert set(folder.rglob("*")) == before


def test_file_named_as_an_option_is_not_obeyed(ganscope, tmp_path):
    (tmp_path / "--case=planted.ganscope").touch()
    # As the shell expands `ganscope scan *`.
    assert "also a file" in ganscope("scan", "--case=planted.ganscope", "a.png", status=2, cwd=tmp_path).stderr
    assert len(list(tmp_path.iterdir())) == 1


def test_names_are_text_on_a_terminal_and_in_a_spreadsheet_and_exact_in_json(ganscope, tmp_path):
    names = ["=1+2.png", HOSTILE_NAME]
    for name in names:
        photo().save(tmp_path / name)
    scan = ["scan", *names, *SPECTRUM, "--case", "a.ganscope", "--format"]
    rows = csv.DictReader(io.StringIO(ganscope(*scan, "csv", cwd=tmp_path).stdout))
    assert [row["path"] for row in rows] == ["'=1+2.png", r"a\x1b[2J\n\u009b\u202egnp.png"]
    for format, lines in (("table", 3), ("csv", 3), ("jsonl", 2)):
        shown = on_a_terminal(*scan, format, cwd=tmp_path)
        assert not set(shown) & set("\x1b\x9b\u202e")
        assert (shown.count("\n"), shown.count("\\u202egnp.png")) == (lines, 1)
    assert json.loads(shown.splitlines()[1])["path"] == HOSTILE_NAME
    assert "\x1b[2J" not in on_a_terminal("scan", ".", "--model", HOSTILE_NAME, cwd=tmp_path)
    assert "\x1b[2J" not in on_a_terminal("scan", ".", f"--{HOSTILE_NAME}", cwd=tmp_path)


@pytest.mark.parametrize(
    ("fields", "remark"),
    [
        ({}, ""),
        ({"provenance": Provenance(declares_ai=True)}, "  (Headline.)"),
        ({"regions": [Region("face", (0, 0, 9, 9))]}, "  (Headline.)"),
        ({"items": 2}, "  (Headline.)"),
        ({"evidence": [Reason("damage", "not_examined", "Half is lost.")]}, "  (Half is lost.)"),
        ({"evidence": [Reason("landmarks", "not_examined", "No face.")]}, ""),
    ],
)
def test_table_says_what_was_declared_which_part_and_what_was_not_read(fields, remark):
    record = Record(path="a.png", verdict="likely_generated", score=0.5, headline="Headline.", **fields)
    assert table_line(record) == f"likely_generated    0.50   a.png{remark}"


def test_full_disk_exits_with_1_and_says_so(ganscope, tmp_path):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(
            [*COMMAND, "models", "list"], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (result.returncode, result.stderr) == (1, "ganscope: No space left on device.\n")

    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    refused = ganscope("scan", ".", "--case", "a.ganscope", status=1, cwd=tmp_path, preexec_fn=allow_small_files)
    assert "a.ganscope" in refused.stderr


def test_too_little_memory_exits_with_1_and_says_so(ganscope, tmp_path):
    def allow_little_memory():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    result = ganscope("scan", save_all(tmp_path, crops(1)), status=1, preexec_fn=allow_little_memory, env=environment)
    assert "not enough memory" in result.stderr


def test_forbidden_file_and_folder_are_listed_with_the_cause_and_the_rest_is_read(tmp_path):
    save_all(tmp_path / "a folder", crops(1)).chmod(0)
    (save_all(tmp_path, crops(2)) / "000.png").chmod(0)
    # Root reads everything unless it gives up these two rights.
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*as_a_user, *COMMAND, "scan", tmp_path, *SPECTRUM, "--format", "jsonl"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    (tmp_path / "a folder").chmod(0o700)
    assert [json.loads(line)["error"] for line in result.stdout.splitlines()] == [
        "The file cannot be read: Permission denied.",
        None,
        "The folder cannot be read: Permission denied.",
    ]
    assert result.returncode == 1


def test_scan_and_report_make_no_internet_socket_and_import_no_qt_or_scikit_learn(tmp_path, ganscope):
    """Every Python process of the run logs what it does, workers included."""
    (tmp_path / "sitecustomize.py").write_text(f"""
import socket, sys
def note(text):
    with open({str(tmp_path / "seen")!r}, "a") as log:
        print(text, file=log)
def watch(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)):
        note(event)
    if event == "import" and arguments[0] in ("sklearn", "PySide6"):
        note(arguments[0])
note("watching")
sys.addaudithook(watch)
""")
    portrait().save(tmp_path / "face.jpg")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ganscope("scan", tmp_path / "face.jpg", "--case", tmp_path / "n.ganscope", env=environment)
    ganscope("report", tmp_path / "n.ganscope", "--out", tmp_path / "n.pdf", env=environment)
    seen = (tmp_path / "seen").read_text().split()
    assert set(seen) == {"watching"}
    assert len(seen) >= 3
