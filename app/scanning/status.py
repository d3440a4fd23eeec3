"""How far a scan has come, and how fast it goes."""

import time
from collections import deque
from dataclasses import dataclass

from ganscope.app.scanning.loop import ScanLoop

_RATE_SECONDS = 10.0


@dataclass(frozen=True)
class Status:
    """It counts files and the items inside them, and during a quick pass only that pass's."""

    done: int = 0
    total: int = 0
    rate: float = 0.0
    quick_pass: bool = False
    paused: bool = False
    active: bool = False


class Meter:
    """Counts from the moment that the loop last had nothing to do."""

    def __init__(self, loop: ScanLoop) -> None:
        self._loop = loop
        self._status = Status()
        self._files = self._items_before = self._quick_files = self._quick_left = 0
        self._readings: deque[tuple[float, int]] = deque()

    def read(self, newly_finished: int, listing: bool) -> Status:
        loop, dispatcher = self._loop, self._loop.dispatcher
        active = bool(loop.unfinished or listing)
        if active and not self._status.active:
            self._files, self._items_before = 0, dispatcher.judged_items
            self._readings.clear()
        self._files += newly_finished
        quick_left = dispatcher.waiting(loop.quick) if loop.quick else 0
        self._quick_files = self._quick_files + max(0, self._quick_left - quick_left) if quick_left else 0
        self._quick_left = quick_left
        if quick_left:
            done, left = self._quick_files, quick_left
        else:
            done = self._files + dispatcher.judged_items - self._items_before
            left = len(loop.unfinished) + dispatcher.unjudged_items
        if (bool(quick_left), loop.paused) != (self._status.quick_pass, self._status.paused):
            self._readings.clear()
        self._status = Status(done, done + left, self._rate(done), bool(quick_left), loop.paused, active)
        return self._status

    def _rate(self, done: int) -> float:
        now = time.monotonic()
        if not self._readings or done != self._readings[-1][1]:
            self._readings.append((now, done))
        while len(self._readings) > 2 and now - self._readings[0][0] > _RATE_SECONDS:
            self._readings.popleft()
        then, done_then = self._readings[0]
        return (done - done_then) / max(now - then, 0.5)
