import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextlib import closing
from itertools import count

import psutil
import pytest

from ganscope.engines.jobs import launcher
from ganscope.engines.jobs.child import Crashed, Hung
from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.parallel import map_in_processes, stream_in_processes
from ganscope.engines.jobs.process import Failed, Finished, JobProcess
from ganscope.engines.jobs.progress import finish
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.problems import Problem, SystemFailure
from tests.conftest import ROOT
from tests.engines.jobs import errands
from tests.waiting import alive, until


@pytest.fixture(params=["forked", "spawned, as on Windows and macOS"])
def workers(request, monkeypatch):
    monkeypatch.setattr(launcher, "_CAN_FORK", request.param == "forked")
    with closing(Workers(1)) as workers:
        yield workers


def last_event(job):
    events = []
    until(lambda: events.extend(job.events()) or (events and isinstance(events[-1], Finished | Failed)))
    job.stop()
    return events[-1]


def test_crash_hang_or_exception_costs_one_call(workers):
    with pytest.raises(Crashed):
        workers.call(errands.crash)
    with pytest.raises(Hung):
        workers.call(time.sleep, 600, seconds=1)
    with pytest.raises(Problem, match="No"):
        workers.call(errands.refuse)
    with pytest.raises(TypeError, match="pickle"):
        workers.call(threading.Lock)
    assert workers.call(bytes, 5_000_000) == bytes(5_000_000)


@pytest.mark.parametrize("with_its_template", [False, True])
def test_idle_workers_death_costs_nothing(workers, with_its_template):
    worker = psutil.Process(workers.call(os.getpid))
    victims = [worker, worker.parent()] if with_its_template and worker.ppid() != os.getpid() else [worker]
    for victim in victims:
        victim.kill()
    until(lambda: not any(child.alive for child in workers._living))
    assert workers.call(os.getpid) != worker.pid


def test_what_a_worker_prints_stays_out_of_the_results(workers, capfd):
    assert workers.call(errands.chatter) == ""
    assert capfd.readouterr() == ("", "noise\n")


def test_current_folder_is_on_no_path_even_where_the_environment_puts_it_there(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(["", ".", "below", str(ROOT)]))
    before = dict(os.environ)
    folders = [tmp_path / entry for entry in workers.call(errands.search_path) if not entry.startswith("__editable__")]
    assert not [folder for folder in folders if folder.is_relative_to(tmp_path)]
    assert os.environ == before


def test_urgent_call_goes_first(workers):
    order, release = [], threading.Event()
    workers.in_turn(release.wait)
    ordinary = workers.in_turn(lambda: order.append("ordinary"))
    workers.in_turn(lambda: order.append("urgent"), urgent=True)
    release.set()
    ordinary.result()
    assert order == ["urgent", "ordinary"]


def test_closing_ends_a_busy_worker(workers, tmp_path):
    marker = tmp_path / "pid"
    busy, waiting = workers.submit(errands.hold, marker), workers.submit(os.getpid)
    worker = psutil.Process(int(until(lambda: marker.exists() and marker.read_text())))
    workers.close()
    until(lambda: not alive(worker))
    for future in (busy, waiting):
        with pytest.raises(CancelledError):
            future.result()


def test_hung_worker_ends_with_a_parent_that_is_killed(tmp_path):
    marker = tmp_path / "pid"
    script = f"""
from ganscope.engines.jobs.workers import Workers
from tests.engines.jobs.errands import hold
Workers(1).call(hold, {str(marker)!r})
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as parent:
        until(marker.exists)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    until(lambda: not any(map(alive, family)))


@pytest.mark.parametrize("failure", ["raise MemoryError", "import os; os._exit(1)"])
def test_worker_that_cannot_load_names_memory(tmp_path, monkeypatch, failure):
    (tmp_path / "too_large.py").write_text(failure)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with closing(Workers(1, Setup(["too_large"]))) as workers, pytest.raises(SystemFailure, match="enough memory"):
        workers.call(os.getpid)


def test_mapping_keeps_the_order():
    assert finish(map_in_processes("Spelling", hex, range(50), 2)) == list(map(hex, range(50)))


def test_stream_reads_only_a_little_ahead_and_ends_its_workers():
    numbers, before = count(), set(psutil.Process().children(recursive=True))
    with closing(stream_in_processes(hex, numbers, 2)) as stream:
        assert [next(stream), next(stream)] == ["0x0", "0x1"]
        started = set(psutil.Process().children(recursive=True)) - before
    assert started
    assert next(numbers) <= 10
    until(lambda: not any(map(alive, started)))


def test_job_reports_its_answer_or_its_failure():
    assert last_event(JobProcess(f"{errands.__name__}:count_to", 3)) == Finished(3)
    assert last_event(JobProcess(f"{errands.__name__}:refuse")) == Failed("No.")
    assert "without an answer" in last_event(JobProcess(f"{errands.__name__}:crash")).cause


def test_a_jobs_threads_sleep_while_they_wait_unless_the_user_says_otherwise(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    assert last_event(JobProcess(f"{errands.__name__}:variable", "OMP_WAIT_POLICY")) == Finished("PASSIVE")
    monkeypatch.setenv("OMP_WAIT_POLICY", "ACTIVE")
    assert last_event(JobProcess(f"{errands.__name__}:variable", "OMP_WAIT_POLICY")) == Finished("ACTIVE")


def test_stopped_job_removes_its_partial_file(tmp_path):
    job = JobProcess(f"{errands.__name__}:write_for_ever", tmp_path / "partial")
    until(lambda: list(job.events()))
    job.stop()
    assert not list(tmp_path.iterdir())
