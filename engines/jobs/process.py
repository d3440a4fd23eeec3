"""Long work in a process of its own: it cannot stall the window, and stopping it takes effect at once."""

import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from statistics import fmean
from typing import Any

from ganscope.engines.jobs.progress import Progress, finish
from ganscope.engines.problems import explain

_REPORT_EVERY_SECONDS = 0.15
_GRACE_SECONDS = 1.2


@dataclass
class Finished:
    result: Any


@dataclass
class Failed:
    cause: str


class JobProcess:
    def __init__(self, work: str, *arguments: object) -> None:
        """`work` names a generator of progress as `module:function`, so that this process need not import it."""
        context = multiprocessing.get_context("spawn")
        self._events, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(sender, work, arguments))
        self._process.start()
        sender.close()

    def events(self) -> Iterator[Progress | Finished | Failed]:
        """Those that have arrived. Never waits."""
        try:
            while not self._events.closed and self._events.poll():
                yield self._events.recv()
        except (EOFError, OSError):
            yield Failed("The job's process ended without an answer. It may have run out of memory.")

    def stop(self) -> None:
        self._events.close()
        self._process.terminate()
        self._process.join(_GRACE_SECONDS)
        self._process.kill()
        self._process.join()


def _work(events: Connection, work: str, arguments: tuple[object, ...]) -> None:
    losses: dict[str, list[float]] = defaultdict(list)
    sent_at = 0.0

    def report(event: Progress) -> None:
        nonlocal sent_at
        for name, loss in event.losses.items():
            losses[name].append(loss)
        if event.preview or event.done in (0, event.total) or time.monotonic() - sent_at > _REPORT_EVERY_SECONDS:
            events.send(replace(event, losses={name: fmean(values) for name, values in losses.items()}))
            losses.clear()
            sent_at = time.monotonic()

    try:
        events.send(Finished(finish(pkgutil.resolve_name(work)(*arguments), report)))
    except Exception as error:
        events.send(Failed(explain(error)))


def _run(events: Connection, work: str, arguments: tuple[object, ...]) -> None:
    # Leaving by an exception lets the work remove its partial files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _work(events, work, arguments)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for worker in multiprocessing.active_children():
            worker.terminate()
        # The window waits for this process, and unloading torch in good order takes a second.
        os._exit(0)
