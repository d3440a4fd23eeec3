import os
import shutil
import signal
import subprocess
import time
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

from ganscope.app.casework.case import Case
from ganscope.app.scanning import pools, worker
from ganscope.app.scanning.cluster import ClusterPool
from ganscope.app.scanning.miniatures import Miniatures
from ganscope.app.scanning.ordered import scan_in_order
from ganscope.app.scanning.triage import Triage
from ganscope.engines.examiner import LocalScorer
from ganscope.engines.media.walk import walk
from ganscope.engines.settings import Settings
from tests.app.scanning.faulty_worker import analyse_or_fail
from tests.conftest import COMMAND
from tests.pictures import crops, noise, photo, save_all
from tests.waiting import alive, until


def scanned(folder, settings, pool, case=None):
    return list(scan_in_order(walk([folder]), settings, pool, case))


def zipped(folder, path):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.glob("*.png")):
            archive.write(file, file.name)
    return path


def check_that_crash_and_hang_cost_one_file_each(tmp_path, settings, pool, monkeypatch):
    folder = save_all(tmp_path / "faulty", crops(2))
    monkeypatch.setattr(worker, "analyse_files", analyse_or_fail)
    shutil.copy(folder / "000.png", folder / "000 crash.png")
    crashed, *others = scanned(folder, settings, pool)
    assert "crashed" in crashed.error
    assert [record.error for record in others] == [None, None]
    monkeypatch.setattr(pools, "PATIENCE_SECONDS", 1)
    (hung,) = scanned(shutil.copy(folder / "000.png", folder / "hang.png"), settings, pool)
    assert "hung" in hung.error


@pytest.fixture
def triage_of(case, pool):
    started = []
    yield lambda settings: started.append(Triage(case.path, settings, pool, Miniatures())) or started[-1]
    for triage in started:
        triage.stop()


def test_scores_depend_on_neither_the_batch_nor_the_jobs(tmp_path, pool):
    folder, settings = save_all(tmp_path, crops(3)), Settings.current(device="cpu")
    together = scanned(folder, settings, pool)
    with closing(pools.LocalPool(1)) as single:
        assert [scanned(record.path, settings, single)[0] for record in reversed(together)] == together[::-1]


def test_identical_files_are_scored_once(tmp_path, settings, monkeypatch):
    photo("rocket").rotate(3).save(tmp_path / "a.png")
    shutil.copy(tmp_path / "a.png", tmp_path / "b.png")
    ((first,),) = worker.analyse_files(settings, [str(tmp_path / "a.png")])
    monkeypatch.delattr(LocalScorer, "score")
    ((second,),) = worker.analyse_files(settings, [str(tmp_path / "b.png")])
    assert (second.verdict, second.score, Path(second.path).name) == (first.verdict, first.score, "b.png")
    assert first.score is not None


def test_crashing_or_hanging_decoder_costs_one_file(tmp_path, settings, pool, monkeypatch):
    check_that_crash_and_hang_cost_one_file_each(tmp_path, settings, pool, monkeypatch)


def test_file_that_vanishes_is_listed_and_retried_later(case, folder, settings, pool):
    entries = list(walk([folder]))
    (folder / "001.png").rename(folder.parent / "away")
    statuses = [record.status for record in scan_in_order(entries, settings, pool, case)]
    assert statuses == ["ok", "error", "ok", "ok", "ok"]
    (folder.parent / "away").rename(folder / "001.png")
    assert {record.status for record in scanned(folder, settings, pool, case)} == {"ok"}
    assert len(case.rows(settings.key)) == 5


def test_file_named_twice_is_printed_twice_and_stored_once(case, folder, settings, pool):
    names = [str(folder / "000.png"), f"{folder}/./000.png"]
    first, second = scan_in_order(walk(names), settings, pool, case)
    assert ([first.path, second.path], second.score, len(case.rows(settings.key))) == (names, first.score, 1)


def test_archives_items_are_yielded_stored_and_reused(case, folder, settings, pool, tmp_path):
    archive = zipped(folder, tmp_path / "a.zip")
    own, *items = records = scanned(archive, settings, pool, case)
    assert [item.path for item in items] == [f"{archive}!/00{number}.png" for number in range(5)]
    assert {item.parent.sha256 for item in items} == {own.sha256}
    assert [item.score for item in items] == [record.score for record in scanned(folder, settings, pool)]
    assert [row.judged for row in case.rows(settings.key)] == [True] * 6
    closed = pools.LocalPool(1)
    closed.close()
    assert scanned(archive, settings, closed, case) == records


def test_triage_pauses_hurries_one_file_and_completes_its_quick_results(case, tmp_path, triage_of):
    settings = Settings.current(["spectrum", "landmarks"], device="cpu")
    keys, triage = (settings.key, settings.quick.key), triage_of(settings)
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
    assert (triage.status.done, triage.status.total) == (29, 29)
    until(lambda: sum(row.preliminary for row in case.rows("", keys[1])) == 29)


def test_triage_tells_of_an_archives_items_and_skips_what_it_was_told_to_forget(case, folder, settings, triage_of):
    triage = triage_of(settings)
    triage.pause(True)
    triage.add([str(zipped(folder, folder.parent / "a.zip")), str(folder / "000.png")])
    until(lambda: triage.status.total == 2)
    triage.forget([2])
    triage.pause(False)
    until(lambda: not triage.status.active)
    told = {id for _ in range(triage.events.qsize()) for id in triage.events.get().ids}
    assert {row.id: row.judged for row in case.rows(settings.key)} == {id: id != 2 for id in told}
    assert len(told) == 7


def test_triage_decodes_a_large_file_once(case, tmp_path, triage_of):
    settings, folder = Settings.current(["spectrum", "landmarks"], device="cpu"), save_all(tmp_path / "many", crops(20))
    noise(600, 600).save(folder / "large.png")
    triage_of(settings).add([str(folder)])
    until(lambda: [row.complete for row in case.rows(settings.key)] == [True] * 21)
    until(lambda: [row.name for row in case.rows("", settings.quick.key) if not row.preliminary] == ["large.png"])


def test_pool_judges_a_region(folder, settings, pool):
    (record,) = scanned(folder / "000.png", settings, pool)
    judged = pool.judge_region(settings, record.path, record.sha256, (10, 20, 150, 155)).result()
    assert judged.regions[0].box == (10, 20, 150, 155)


@pytest.mark.slow
def test_kills_lose_nothing_and_the_result_equals_an_unbroken_scan(tmp_path, settings, pool, ganscope):
    folder = save_all(tmp_path / "many", crops(400, 128))
    for path in sorted(folder.glob("*.png")):
        # A byte after the image gives the copy a hash of its own.
        path.with_suffix(".copy").write_bytes(path.read_bytes() + b"\0")
    path, random = tmp_path / "k.ganscope", np.random.default_rng(0)
    arguments = ["scan", folder, "--case", path, "--engines", "spectrum", "--device", "cpu", "--format", "jsonl"]
    with Case(path, create=True) as case:

        def complete():
            return {row.id: row for row in case.rows(settings.key) if row.complete}

        committed = {}
        for kill in range(6):
            process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL, start_new_session=True)
            # Most kills come as results pour in, and some while the scan starts up.
            had = min(len(committed), 799)
            if kill % 3:
                until(lambda had=had: case.database.value("SELECT count(*) FROM outcomes") > had)
            time.sleep(random.uniform(0, 0.04 if kill % 3 else 0.8))
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            rows = complete()
            assert committed.items() <= rows.items()
            if rows:
                case.marks.set_note([rows[max(rows)]], f"Note {kill}")
            committed = complete()
        ganscope(*arguments)
        assert committed.items() <= complete().items()
        assert [case.record(id, settings.key) for id in complete()] == scanned(folder, settings, pool)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_scan_leaves_its_results_and_no_worker(tmp_path, ending):
    folder, path = save_all(tmp_path / "many", crops(300, 128)), tmp_path / "i.ganscope"
    command = [*COMMAND, "scan", folder, "--case", path, "--engines", "spectrum", "--format", "jsonl"]
    # A shell's background job inherits an ignored SIGINT, and the tests may be one.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, preexec_fn=heed, start_new_session=True) as process:
        # The scan cannot end by itself, since nobody reads the rest.
        process.stdout.readline()
        workers = psutil.Process(process.pid).children(recursive=True)
        # Ctrl-C reaches every process of the command.
        (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)
        _, errors = process.communicate()
    if ending == signal.SIGINT:
        assert (process.returncode, "interrupted" in errors, "Traceback" in errors) == (130, True, False)
        assert not path.with_name("i.ganscope-wal").exists()
    until(lambda: not any(map(alive, workers)))
    with Case(path) as case:
        assert case.rows(case.settings().key)[0].judged


@pytest.mark.slow
def test_cluster_survives_a_lost_worker_a_crash_and_a_hang(tmp_path, settings, pool, case, monkeypatch):
    import distributed

    folder = save_all(tmp_path / "many", crops(200, 128))
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        closing(ClusterPool(cluster.scheduler_address)) as remote,
    ):
        records = []
        for record in scan_in_order(walk([folder]), settings, remote, case):
            records.append(record)
            if len(records) == 1:
                os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert records == scanned(folder, settings, pool)
        assert all(row.judged for row in case.rows(settings.key))
        check_that_crash_and_hang_cost_one_file_each(tmp_path, settings, remote, monkeypatch)
