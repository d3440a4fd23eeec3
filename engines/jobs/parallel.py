"""Mapping a function over items on every core, as work that reports its progress."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from operator import length_hint
from typing import TypeVar

import psutil

from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.progress import Answer, Progress, Work
from ganscope.engines.jobs.scoring_workers import ScoringWorkers
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.settings import Settings

Item = TypeVar("Item")
_BYTES_A_WORKER = 700e6
_IN_FLIGHT_A_WORKER = 4


def default_jobs() -> int:
    """One for each core that this process may use, as far as the machine's memory goes."""
    import loky  # A tenth of a second, which most commands need not pay.

    return max(1, min(loky.cpu_count(), int(psutil.virtual_memory().total / _BYTES_A_WORKER)))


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
    stage: str,
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    processes: int,
    settings: Settings | None = None,
) -> Work[list[Answer]]:
    """For work that holds the interpreter lock. With `settings`, `worker_scorer` reaches their device's one owner."""
    with closing(stream_in_processes(function, items, processes, settings)) as arriving:
        return (yield from _gather(stage, arriving, len(items)))


def stream_in_processes(
    function: Callable[[Item], Answer], items: Iterable[Item], processes: int, settings: Settings | None = None
) -> Generator[Answer, None, None]:
    """The answers in order, with a few for each worker in flight. One process means this one."""
    if processes <= 1:
        yield from map(function, items)
        return
    setup = Setup([getattr(function, "func", function).__module__])
    workers: Workers | ScoringWorkers
    if settings:
        workers = ScoringWorkers(processes, setup)
        submit = partial(workers.submit, _without_settings, settings, function, pictures=length_hint(items))
    else:
        workers = Workers(processes, setup)
        submit = partial(workers.submit, function)
    in_flight: deque[Future[Answer]] = deque()
    try:
        for item in items:
            in_flight.append(submit(item))
            if len(in_flight) >= _IN_FLIGHT_A_WORKER * workers.size:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()
    finally:
        workers.close()


def _without_settings(_: Settings, function: Callable[[Item], Answer], item: Item) -> Answer:
    return function(item)


def _gather(stage: str, arriving: Iterable[Answer], total: int) -> Work[list[Answer]]:
    results = []
    for result in arriving:
        results.append(result)
        yield Progress(stage, len(results), total)
    return results
