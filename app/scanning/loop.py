"""The scan loop, which the command line, the window and the Python API all turn: admit, queue, dispatch, store."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import admit
from ganscope.app.casework.places import file_signature, signed_size
from ganscope.app.casework.results import Analysed
from ganscope.app.casework.rows import Row
from ganscope.app.scanning.dispatcher import Dispatcher, Task
from ganscope.app.scanning.miniatures import Miniatures
from ganscope.app.scanning.pools import Pool
from ganscope.engines.files import printable
from ganscope.engines.media.walk import Entry
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

ADMITTED_AT_ONCE = 256
_QUICK_PASS_FROM = 20
# Most of a larger file's time goes on decoding it, which a quick pass would do twice.
_QUICK_PASS_BYTES = 512 << 10


class Turn(NamedTuple):
    """The files that now have their final result, and the ids of the case's rows that may read differently."""

    finished: list[Analysed]
    changed: list[int]


def unread(path: str, cause: str) -> Record:
    return Record(path=printable(path), status="error", error=cause)


class ScanLoop:
    """Use it from one thread. With a case, each result is committed as it arrives."""

    def __init__(
        self,
        settings: Settings,
        pool: Pool,
        case: Case | None = None,
        quick_pass: bool = False,
        miniatures: Miniatures | None = None,
    ) -> None:
        self.settings = settings
        self.quick = settings.quick if quick_pass and settings.quick is not settings else None
        self.unfinished: set[int] = set()
        self.paused = False
        passes = [self.quick, settings] if self.quick else [settings]
        self.dispatcher = Dispatcher(pool, case.path if case else None, passes, miniatures)
        self._case = case
        self._ids = count(1)
        self._not_entered: list[Analysed] = []

    @property
    def idle(self) -> bool:
        """Whether a turn would do nothing."""
        return not (self._not_entered or self.dispatcher.busy or (self.unfinished and not self.paused))

    def admit(self, entries: list[Entry]) -> list[tuple[Entry, Row]]:
        """Give each entry its row, and queue those without a verdict: new files, changed ones and those that failed."""
        if self._case:
            entries = [entry for entry in entries if not self._case.owns(entry.path)]
            rows = admit(self._case, [entry.path for entry in entries], *self._keys)
        else:
            rows = [Row(next(self._ids), str(Path(entry.path).absolute())) for entry in entries]
        admitted = list(zip(entries, rows, strict=True))
        for entry, row in admitted:
            if entry.problem:
                self.unfinished.add(row.id)
                self._not_entered.append(Analysed(row.id, self.settings, unread(row.path, entry.problem), None))
        self._queue(row for row in rows if not (row.complete and row.judged))
        return admitted

    def resume(self, ids: Iterable[int], retry_failed: bool) -> None:
        """Queue those of these rows of the case that lack a current result."""
        assert self._case
        rows = self._case.rows(*self._keys, ids)
        failed = {row.outer or row.id for row in rows if row.outcome == "error"} if retry_failed else set()
        lacking = [row for row in rows if not (row.outer or row.complete)]
        self._queue([*lacking, *self._case.rows(*self._keys, failed)])

    def hurry(self, row: Row) -> None:
        """Analyse this file, or the one that holds this item, next and with every engine, even while paused."""
        file = row.outer or row.id
        self.unfinished.add(file)
        self.dispatcher.hurry(Task(file, row.file_path, self.settings))

    def abandon(self, files: Iterable[int]) -> None:
        """They stay in the case as waiting."""
        abandoned = self.unfinished.intersection(files)
        self.unfinished -= abandoned
        self.dispatcher.abandon(abandoned)

    def turn(self, seconds: float | None = None) -> Turn:
        """Keep the workers fed, and take what they have finished, waiting up to `seconds` for it."""
        if not self.paused:
            self.dispatcher.fill()
        arrived, self._not_entered = self._not_entered, []
        arrived += self.dispatcher.collect(0 if arrived else seconds)
        # A file that cannot be read needs no second pass, least of all one that hangs a decoder.
        arrived = [one._replace(settings=self.settings) if one.record.error else one for one in arrived]
        changed = self._case.store(arrived, self.settings) if self._case and arrived else []
        finished = [one for one in arrived if one.settings is self.settings]
        for one in finished:
            self.unfinished.discard(one.file)
            self.dispatcher.unqueue(one.file)
        return Turn(finished, changed)

    @property
    def _keys(self) -> tuple[str, str]:
        return self.settings.key, self.quick.key if self.quick else ""

    def _queue(self, rows: Iterable[Row]) -> None:
        new = [row for row in rows if row.id not in self.unfinished]
        self.unfinished.update(row.id for row in new)
        for row in new:
            self.dispatcher.queue(Task(row.id, row.path, self.settings))
        if self.quick and len(self.unfinished) >= _QUICK_PASS_FROM:
            for row in new:
                if row.outcome == "waiting" and signed_size(file_signature(row.path)) <= _QUICK_PASS_BYTES:
                    self.dispatcher.queue(Task(row.id, row.path, self.quick))
