"""Mapping a function over items on every core, as work that reports its progress."""

import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import pebble

from ganscope.engines.jobs.progress import Progress, Result, Work

Item = TypeVar("Item")
_MOST_DEFAULT_JOBS = 8


def default_jobs() -> int:
    return min(joblib.cpu_count(), _MOST_DEFAULT_JOBS)


def map_in_threads(
    stage: str, function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Work[list[Result]]:
    """Decoding and torch release the interpreter lock, so threads fill the cores."""
    executor = ThreadPoolExecutor(threads)
    try:
        return (yield from _gather(stage, executor.map(function, items), len(items)))
    finally:
        # Work that was stopped must not go on writing behind the run that resumes it.
        executor.shutdown(cancel_futures=True)


def map_in_processes(
    stage: str, function: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> Work[list[Result]]:
    """For work that holds the interpreter lock. One process means this one."""
    if processes <= 1:
        return (yield from _gather(stage, map(function, items), len(items)))
    pool = pebble.ProcessPool(processes, context=multiprocessing.get_context("spawn"))
    try:
        return (yield from _gather(stage, pool.map(function, items).result(), len(items)))
    finally:
        pool.stop()
        pool.join()


def _gather(stage: str, arriving: Iterable[Result], total: int) -> Work[list[Result]]:
    results = []
    for result in arriving:
        results.append(result)
        yield Progress(stage, len(results), total)
    return results
