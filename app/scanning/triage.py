"""A scan that the analyst steers while it runs: how the window turns the loop, on a thread of its own."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import begin_adding
from ganscope.app.casework.rows import Row
from ganscope.app.scanning.loop import ADMITTED_AT_ONCE, ScanLoop
from ganscope.app.scanning.miniatures import Miniatures
from ganscope.app.scanning.pools import Pool
from ganscope.app.scanning.status import Meter, Status
from ganscope.engines.media.walk import Entry, walk
from ganscope.engines.problems import explain
from ganscope.engines.settings import Settings

_READ_AT_ONCE = 2000
_HEED_COMMANDS_SECONDS = 0.02


@dataclass
class Changed:
    """Rows that were added or analysed. `opened` marks the first file of a drop, which the window then shows."""

    ids: list[int]
    opened: bool = False


class Triage:
    """Its methods may be called from any thread. `events` holds what has `Changed` and the text of any failure."""

    def __init__(self, case: Path, settings: Settings, pool: Pool, miniatures: Miniatures) -> None:
        self.events: queue.SimpleQueue[Changed | str] = queue.SimpleQueue()
        self.status = Status()
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._listings: deque[tuple[Iterator[Entry], bool]] = deque()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, args=[case, settings, pool, miniatures], name="triage")
        self._thread.start()

    def add(self, paths: list[str]) -> None:
        self._commands.put(lambda: self._start_listing(paths))

    def resume(self, retry_failed: bool = False) -> None:
        """Queue every file of the case that lacks a current result."""
        self._commands.put(lambda: self._resume(retry_failed))

    def hurry(self, row: Row) -> None:
        """Analyse this file next with every engine, even while paused."""
        self._commands.put(lambda: self._loop.hurry(row))

    def pause(self, paused: bool) -> None:
        self._commands.put(lambda: setattr(self._loop, "paused", paused))

    def forget(self, ids: list[int]) -> None:
        """Take these rows, which have left the case, out of the queue."""
        self._commands.put(lambda: self._loop.abandon(ids))

    def cancel(self) -> None:
        """Empty the queue. Its files stay in the case as waiting."""
        self._commands.put(self._cancel)

    def stop(self) -> None:
        """Its connection to the case is closed when this returns."""
        self._stopped = True
        self._commands.put(lambda: None)
        self._thread.join()

    def _run(self, path: Path, settings: Settings, pool: Pool, miniatures: Miniatures) -> None:
        try:
            with Case(path) as self._case:
                self._loop = ScanLoop(settings, pool, self._case, quick_pass=True, miniatures=miniatures)
                meter, fallback = Meter(self._loop), pool.fallback
                while not self._stopped:
                    self.status = meter.read(self._step(), bool(self._listings))
                    if pool.fallback and not fallback:
                        fallback = pool.fallback
                        self.events.put(fallback)
                self._cancel()
        except Exception as error:
            self.events.put(explain(error))

    def _step(self) -> int:
        """How many files it finished."""
        try:
            if not self._commands.empty() or (self._loop.idle and not self._listings):
                self._commands.get()()
                return 0
            if self._listings:
                self._admit_some()
            finished, changed = self._loop.turn(0 if self._listings else _HEED_COMMANDS_SECONDS)
        except Exception as error:
            self._cancel()
            self.events.put(explain(error))
            return 0
        if changed:
            self.events.put(Changed(changed))
        return len(finished)

    def _start_listing(self, paths: list[str]) -> None:
        begin_adding(self._case, paths)
        self._listings.append((walk(paths), True))

    def _admit_some(self) -> None:
        listing, first = self._listings.popleft()
        entries = list(islice(listing, ADMITTED_AT_ONCE))
        if len(entries) == ADMITTED_AT_ONCE:
            self._listings.appendleft((listing, False))
        elif first and not entries:
            self.events.put("There are no files in that folder.")
        self.events.put(Changed([row.id for _, row in self._loop.admit(entries)], opened=first))

    def _resume(self, retry_failed: bool) -> None:
        self._loop.paused = False
        # In parts, since one query for a large case would hold the interpreter lock long enough to stall the window.
        for first in range(1, self._case.last_id() + 1, _READ_AT_ONCE):
            self._loop.resume(range(first, first + _READ_AT_ONCE), retry_failed)

    def _cancel(self) -> None:
        self._listings.clear()
        self._loop.abandon(self._loop.unfinished)
        self._loop.paused = False
