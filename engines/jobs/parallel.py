"""Mapping a function over items on every core, as work that reports its progress."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import joblib
import psutil

from ganscope.engines.jobs.child import Crashed
from ganscope.engines.jobs.launcher import Launcher
from ganscope.engines.jobs.progress import Answer, Progress, Work
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.problems import SystemFailure

Item = TypeVar("Item")
_BYTES_A_WORKER = 700e6


def default_jobs() -> int:
    """One for each core that this process may use, as far as the machine's memory goes."""
    return max(1, min(joblib.cpu_count(), int(psutil.virtual_memory().total / _BYTES_A_WORKER)))


def map_in_threads(
    stage: str, function: Callable[[Item], Answer], items: Sequence[Item], threads: int
) -> Work[list[Answer]]:
    """Decoding and torch release the interpreter lock, so threads fill the cores."""
    executor = ThreadPoolExecutor(threads)
    try:
        return (yield from _gather(stage, executor.map(function, items), len(items)))
    finally:
        # Work that was stopped must not go on writing behind the run that resumes it.
        executor.shutdown(cancel_futures=True)


def map_in_processes(
    stage: str, function: Callable[[Item], Answer], items: Sequence[Item], processes: int
) -> Work[list[Answer]]:
    """For work that holds the interpreter lock. One process means this one."""
    if processes <= 1:
        return (yield from _gather(stage, map(function, items), len(items)))
    home = getattr(function, "func", function).__module__
    with closing(Workers(processes, Launcher([home]))) as workers:
        return (yield from gather_futures(stage, [workers.submit(function, item) for item in items]))


def gather_futures(stage: str, futures: Sequence[Future[Answer]]) -> Work[list[Answer]]:
    try:
        return (yield from _gather(stage, (future.result() for future in futures), len(futures)))
    except Crashed as error:
        raise SystemFailure("A worker process crashed, or ran out of memory.") from error
    finally:
        for future in futures:
            future.cancel()


def _gather(stage: str, arriving: Iterable[Answer], total: int) -> Work[list[Answer]]:
    results = []
    for result in arriving:
        results.append(result)
        yield Progress(stage, len(results), total)
    return results
