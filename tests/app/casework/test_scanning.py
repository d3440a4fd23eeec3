import os
import shutil
import signal
import subprocess
import sys
import time
from collections import OrderedDict
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from ganscope.app.casework import dispatch, pools, worker
from ganscope.app.casework.case import Case
from ganscope.app.scanning.scan import scan
from ganscope.app.scanning.triage import Triage
from ganscope.engines import analysis
from ganscope.engines.media.walk import walk
from ganscope.engines.settings import Settings
from ganscope.engines.spectrum.detector import SpectrumDetector
from tests.conftest import COMMAND, ROOT
from tests.faulty_worker import analyse_or_fail
from tests.pictures import crops, noise, photo, portrait, save_all


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.002)


def test_scores_depend_on_neither_the_batch_nor_the_jobs(folder, pool):
    settings = Settings.current(device="cpu")
    together = list(scan(walk([folder]), settings, pool))
    with closing(pools.LocalPool(1)) as single:
        assert [next(scan([entry], settings, single)) for entry in reversed(list(walk([folder])))] == together[::-1]


def test_identical_files_are_analysed_once(folder, settings, monkeypatch):
    photo("rocket").save(folder / "a.png")
    shutil.copy(folder / "a.png", folder / "b.png")
    decoded = []
    monkeypatch.setattr(analysis, "worker_analyser", analysis.Analyser)
    monkeypatch.setattr(
        analysis, "decode_image", lambda data, decode=analysis.decode_image: decoded.append(1) or decode(data)
    )
    first, second = worker.analyse_files(settings, [str(folder / "a.png"), str(folder / "b.png")])
    assert (len(decoded), second.score, Path(second.path).name) == (1, first.score, "b.png")


def test_crashing_or_hanging_decoder_costs_one_file(folder, settings, pool, monkeypatch):
    list(scan(walk([folder]), settings, pool))
    monkeypatch.setattr(pools, "analyse_files", analyse_or_fail)
    monkeypatch.setattr(dispatch, "PATIENCE_SECONDS", 4)
    for name in ("001 crash.png", "002 hang.png"):
        shutil.copy(folder / "000.png", folder / name)
    errors = {Path(record.path).name: record.error for record in scan(walk([folder]), settings, pool)}
    assert "crashed" in errors.pop("001 crash.png")
    assert "hung" in errors.pop("002 hang.png")
    assert list(errors.values()) == [None] * 5


def test_file_that_vanishes_is_listed_and_retried_later(case, folder, settings, pool, scan_into):
    entries = list(walk([folder]))
    (folder / "001.png").rename(folder.parent / "away")
    assert [record.status for record in scan(entries, settings, pool, case)] == ["ok", "error", "ok", "ok", "ok"]
    (folder.parent / "away").rename(folder / "001.png")
    assert {record.status for record in scan_into()} == {"ok"}
    assert len(case.rows(settings.key)) == 5


def test_triage_pauses_hurries_one_file_and_completes_its_quick_results(case, tmp_path, pool):
    settings = Settings.current(["spectrum", "landmarks"], device="cpu")
    keys = settings.key, settings.quick.key
    triage = Triage(case.path, settings, pool)
    try:
        triage.pause(True)
        triage.add([str(save_all(tmp_path / "many", crops(30)))])
        until(lambda: triage.status.total == 30)
        triage.hurry(case.rows(*keys)[-1])
        until(lambda: triage.status.active and case.rows(*keys)[-1].complete)
        assert [row.outcome for row in case.rows(*keys)[:-1]] == ["waiting"] * 29
        triage.cancel()
        until(lambda: not triage.status.active)
        triage.resume()
        until(lambda: all(row.complete for row in case.rows(*keys)) and not triage.status.active)
    finally:
        triage.stop()
    assert sum(row.preliminary for row in case.rows("", keys[1])) == 29


def test_triage_decodes_a_large_file_once(case, tmp_path, pool):
    settings, folder = Settings.current(["spectrum", "landmarks"], device="cpu"), save_all(tmp_path / "many", crops(20))
    noise(600, 600).save(folder / "large.png")
    triage = Triage(case.path, settings, pool)
    try:
        triage.add([str(folder)])
        until(lambda: [row.complete for row in case.rows(settings.key)] == [True] * 21)
    finally:
        triage.stop()
    assert [row.name for row in case.rows("", settings.quick.key) if not row.preliminary] == ["large.png"]


def test_full_scan_takes_the_spectrum_from_a_quick_one_and_equals_a_fresh_one(case, folder, scan_into, monkeypatch):
    portrait().save(folder / "face.jpg")
    settings, paths = Settings.current(device="cpu"), [str(path) for path in folder.iterdir()]
    analyser = analysis.Analyser(settings)
    fresh = [analyser.analyse(path) for path in paths]
    scan_into(settings.quick)
    monkeypatch.setattr(analysis, "worker_analyser", lambda _: analyser)
    monkeypatch.setattr(worker, "_recent", OrderedDict())
    monkeypatch.delattr(SpectrumDetector, "examine")
    assert worker.analyse_files(settings, paths, case.path) == fresh


def test_twenty_kills_lose_nothing_and_the_result_equals_an_unbroken_scan(tmp_path, settings, pool, ganscope):
    folder = save_all(tmp_path / "many", crops(400, 128))
    for copy in range(5):
        for path in sorted(folder.glob("*.png")):
            # A byte after the image gives each copy a hash of its own.
            path.with_suffix(f".{copy}").write_bytes(path.read_bytes() + bytes([copy]))
    path, random = tmp_path / "k.ganscope", np.random.default_rng(0)
    arguments = ["scan", folder, "--case", path, "--engines", "spectrum", "--device", "cpu", "--format", "jsonl"]
    committed = {}
    with Case(path, create=True) as case:
        for kill in range(20):
            process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL, start_new_session=True)
            # Most kills come as results pour in, and some while the scan starts up.
            had = min(len(committed), 2399)
            if kill % 4:
                until(lambda had=had: case._database.value("SELECT count(*) FROM outcomes") > had)
            time.sleep(random.uniform(0, 0.04 if kill % 4 else 0.8))
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            rows = {row.id: row for row in case.rows(settings.key) if row.complete}
            assert committed.items() <= rows.items()
            if rows:
                case.set_note(rows[max(rows)], f"Note {kill}")
            committed = {row.id: row for row in case.rows(settings.key) if row.complete}
        ganscope(*arguments)
        rows = case.rows(settings.key)
        assert committed.items() <= {row.id: row for row in rows}.items()
        assert [case.record(row.id, settings.key) for row in rows] == list(scan(walk([folder]), settings, pool))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_scan_leaves_its_results_and_no_worker(tmp_path, ending):
    folder, path = save_all(tmp_path / "many", crops(300)), tmp_path / "i.ganscope"
    command = [*COMMAND, "scan", folder, "--case", path, "--format", "jsonl"]
    # A shell's background job inherits an ignored SIGINT, and the tests may be one.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        process.stdout.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        _, errors = process.communicate()
    if ending == signal.SIGINT:
        assert (process.returncode, "interrupted" in errors, "Traceback" in errors) == (130, True, False)

    def alive(one):
        with suppress(psutil.NoSuchProcess):
            return one.status() != psutil.STATUS_ZOMBIE

    until(lambda: not any(map(alive, workers)))
    with Case(path) as case:
        assert case.rows(case.settings().key)[0].judged


def test_cluster_that_loses_a_worker_gives_the_local_results(tmp_path, settings, pool, case):
    import distributed

    folder = save_all(tmp_path / "many", crops(400, 128))
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        closing(pools.ClusterPool(cluster.scheduler_address)) as remote,
    ):
        records = []
        for record in scan(walk([folder]), settings, remote, case):
            records.append(record)
            if len(records) == 1:
                os.kill(cluster.workers[0].pid, signal.SIGKILL)
    assert records == list(scan(walk([folder]), settings, pool))
    assert all(row.judged for row in case.rows(settings.key))


def test_scanning_and_reporting_open_no_network_connection(folder, tmp_path, ganscope):
    """Every Python process of the run, workers included, logs any internet socket that it makes."""
    (tmp_path / "sitecustomize.py").write_text(f"""
import socket, sys
def note(text):
    with open({str(tmp_path / "sockets")!r}, "a") as log:
        print(text, file=log)
def watch(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)):
        note(event)
note("watching")
sys.addaudithook(watch)
""")
    photo("astronaut").save(folder / "face.jpg")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ganscope("scan", folder, "--case", tmp_path / "n.ganscope", env=environment)
    ganscope("report", tmp_path / "n.ganscope", "--out", tmp_path / "n.pdf", env=environment)
    seen = (tmp_path / "sockets").read_text().split()
    assert set(seen) == {"watching"}
    assert len(seen) >= 3


def test_a_scan_imports_no_scikit_learn_and_no_qt(folder):
    script = f"""
import sys
from ganscope.app.scanning.worker import analyse_files
from ganscope.engines.settings import Settings
(record,) = analyse_files(Settings.current(), [{str(folder / "000.png")!r}])
print(record.status, {{"sklearn", "PySide6", "cv2"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).strip() == "ok set()"
