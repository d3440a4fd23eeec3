"""A scan that the analyst steers while it runs: what the window runs, on a thread of its own."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ganscope.app.casework.case import Case, Result
from ganscope.app.casework.integrity import admit, file_signature, signed_size
from ganscope.app.casework.rows import Row
from ganscope.app.scanning.dispatch import Dispatcher, Job
from ganscope.app.scanning.pools import Pool
from ganscope.app.scanning.scan import unlisted
from ganscope.engines.files import printable
from ganscope.engines.media.walk import Entry, walk
from ganscope.engines.problems import explain
from ganscope.engines.settings import Settings

_ADMITTED_AT_ONCE = 200
_READ_AT_ONCE = 2000
_QUICK_PASS_FROM = 20
# Most of a larger file's time goes on decoding it, which a quick pass would do twice.
_QUICK_PASS_BYTES = 512 << 10
_RATE_SECONDS = 10.0


@dataclass(frozen=True)
class Status:
    done: int = 0
    total: int = 0
    rate: float = 0.0
    quick_pass: bool = False
    paused: bool = False
    active: bool = False


@dataclass
class Changed:
    """Files that were added or analysed. `opened` marks the first file of a drop, which the window then shows."""

    ids: list[int]
    opened: bool = False


class Triage:
    """Its methods may be called from any thread. `events` holds what has `Changed` and the text of any failure."""

    def __init__(self, case: Path, settings: Settings, pool: Pool) -> None:
        self.events: queue.SimpleQueue[Changed | str] = queue.SimpleQueue()
        self.status = Status()
        self._settings, self._quick = settings, settings.quick
        self._dispatcher = Dispatcher(pool, case)
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._listings: deque[tuple[Iterator[Entry], bool]] = deque()
        self._queues: dict[str, deque[Job]] = {self._quick.key: deque(), settings.key: deque()}
        self._unfinished: set[int] = set()
        self._urgent: set[int] = set()
        self._arrivals: deque[tuple[float, str]] = deque()
        self._done = self._quick_total = 0
        self._paused = self._stopped = False
        self._thread = threading.Thread(target=self._run, args=[case], name="triage")
        self._thread.start()

    def add(self, paths: list[str]) -> None:
        self._command(lambda: self._start_listing(paths))

    def resume(self, retry_failed: bool = False) -> None:
        """Queue every file of the case that lacks a current result."""
        self._command(lambda: self._resume(retry_failed))

    def hurry(self, row: Row) -> None:
        """Analyse this file next with every engine, even while paused."""
        self._command(lambda: self._hurry(row))

    def pause(self, paused: bool) -> None:
        self._command(lambda: setattr(self, "_paused", paused))

    def cancel(self) -> None:
        """Empty the queue. Its files stay in the case as waiting."""
        self._command(self._cancel)

    def stop(self) -> None:
        self._stopped = True
        self._command(lambda: None)
        self._thread.join()

    def _command(self, command: Callable[[], object]) -> None:
        self._commands.put(command)

    def _run(self, path: Path) -> None:
        try:
            with Case(path) as self._case:
                while not self._stopped:
                    try:
                        self._turn()
                    except Exception as error:
                        self._cancel()
                        self.events.put(explain(error))
                    self._publish()
        except Exception as error:
            self.events.put(explain(error))

    def _turn(self) -> None:
        idle = not (self._listings or self._dispatcher.busy or (any(self._queues.values()) and not self._paused))
        if idle or not self._commands.empty():
            self._commands.get()()
            return
        if self._listings:
            self._admit_some()
        for waiting in () if self._paused else self._queues.values():
            while waiting and waiting[0].id not in self._unfinished:
                waiting.popleft()
            self._dispatcher.fill(waiting)
        self._store(self._dispatcher.collect(0 if self._listings else 0.02))

    def _start_listing(self, paths: list[str]) -> None:
        self._case.log("Added", ", ".join(map(printable, paths)))
        self._listings.append((walk(paths), True))

    def _admit_some(self) -> None:
        listing, first = self._listings.popleft()
        entries = list(islice(listing, _ADMITTED_AT_ONCE))
        if len(entries) == _ADMITTED_AT_ONCE:
            self._listings.appendleft((listing, False))
        elif first and not entries:
            self.events.put("There are no files in that folder.")
        entries = [entry for entry in entries if not self._case.owns(entry.path)]
        rows = admit(self._case, [entry.path for entry in entries], self._settings.key, self._quick.key)
        self.events.put(Changed([row.id for row in rows], opened=first))
        pairs = list(zip(entries, rows, strict=True))
        self._enqueue(
            [row for entry, row in pairs if not entry.problem and (not row.complete or row.outcome == "error")]
        )
        self._store([Result(row.id, self._settings, unlisted(entry), None) for entry, row in pairs if entry.problem])

    def _resume(self, retry_failed: bool) -> None:
        self._paused = False
        last = self._case.last_id()
        # In parts, since one query for a large case would hold the interpreter lock long enough to stall the window.
        for first in range(1, last + 1, _READ_AT_ONCE):
            rows = self._case.rows(self._settings.key, self._quick.key, range(first, first + _READ_AT_ONCE))
            self._enqueue([row for row in rows if not row.complete or (retry_failed and row.outcome == "error")])

    def _enqueue(self, rows: list[Row]) -> None:
        rows = [row for row in rows if row.id not in self._unfinished]
        if not self._unfinished:
            self._done = 0
        self._unfinished.update(row.id for row in rows)
        self._queues[self._settings.key].extend(Job(row.id, row.path, self._settings) for row in rows)
        if self._quick is not self._settings and len(self._unfinished) >= _QUICK_PASS_FROM:
            small = [
                row
                for row in rows
                if row.outcome == "waiting" and signed_size(file_signature(row.path)) <= _QUICK_PASS_BYTES
            ]
            waiting = self._queues[self._quick.key]
            self._quick_total = len(small) + (self._quick_total if waiting else 0)
            waiting.extend(Job(row.id, row.path, self._quick) for row in small)

    def _hurry(self, row: Row) -> None:
        if row.id not in self._urgent:
            self._urgent.add(row.id)
            self._unfinished.add(row.id)
            self._dispatcher.send_now(Job(row.id, row.path, self._settings))

    def _cancel(self) -> None:
        self._listings.clear()
        self._unfinished.clear()
        self._urgent.clear()
        self._paused = False
        for waiting in self._queues.values():
            waiting.clear()

    def _store(self, results: list[Result]) -> None:
        if results:
            # A file that cannot be read needs no second pass, least of all one that hangs a decoder.
            results = [
                result._replace(settings=self._settings) if result.record.error else result for result in results
            ]
            self._case.store(results, self._settings)
            finished = {result.file for result in results if result.settings is self._settings}
            self._done += len(finished & self._unfinished)
            self._unfinished -= finished
            self._urgent -= finished
            self._arrivals.extend((time.monotonic(), result.settings.key) for result in results)
            self.events.put(Changed([result.file for result in results]))

    def _publish(self) -> None:
        now = time.monotonic()
        quick_left = len(self._queues[self._quick.key]) if self._quick is not self._settings else 0
        key = self._quick.key if quick_left else self._settings.key
        while self._arrivals and (now - self._arrivals[0][0] > _RATE_SECONDS or self._arrivals[0][1] != key):
            self._arrivals.popleft()
        rate = len(self._arrivals) / max(now - self._arrivals[0][0], 0.5) if self._arrivals else 0.0
        done, left = (self._quick_total - quick_left, quick_left) if quick_left else (self._done, len(self._unfinished))
        self.status = Status(
            done, done + left, rate, bool(quick_left), self._paused, bool(self._unfinished or self._listings)
        )
