"""Long work in a process of its own: it cannot stall the window, and stopping it takes effect at once."""

import pkgutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from ganscope.engines.jobs.channel import Channel
from ganscope.engines.jobs.child import leave_in_order_when_stopped, spawn
from ganscope.engines.jobs.progress import Progress, finish
from ganscope.engines.problems import explain

_REPORT_EVERY_SECONDS = 0.15


@dataclass
class Finished:
    result: Any


@dataclass
class Failed:
    cause: str


class JobProcess:
    def __init__(self, work: str, *arguments: object) -> None:
        """`work` names a generator of progress as `module:function`, so that this process need not import it."""
        self._child = spawn(_work, work, arguments)
        self._ended = False

    def events(self) -> Iterator[Progress | Finished | Failed]:
        """Those that have arrived. Never waits."""
        while not self._ended and self._child.has_message:
            try:
                event = self._child.receive()
            except Exception as error:
                event = Failed(explain(error))
            self._ended = not isinstance(event, Progress)
            yield event

    def stop(self) -> None:
        self._ended = True
        self._child.stop()


def _work(parent: Channel, work: str, arguments: tuple[object, ...]) -> None:
    losses: dict[str, list[float]] = defaultdict(list)
    sent_at = 0.0

    def report(event: Progress) -> None:
        nonlocal sent_at
        for name, loss in event.losses.items():
            losses[name].append(loss)
        if event.preview or event.done in (0, event.total) or time.monotonic() - sent_at > _REPORT_EVERY_SECONDS:
            parent.send(replace(event, losses={name: fmean(values) for name, values in losses.items()}))
            losses.clear()
            sent_at = time.monotonic()

    # So that the work removes its partial files.
    leave_in_order_when_stopped()
    with closing(pkgutil.resolve_name(work)(*arguments)) as steps:
        parent.send(Finished(finish(steps, report)))
