"""Feeding files, and then the items found inside them, to a pool in chunks, with a bounded number in flight."""

from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from ganscope.app.casework.places import file_signature, signed_size
from ganscope.app.casework.results import Analysed
from ganscope.app.scanning import worker
from ganscope.app.scanning.miniatures import Miniatures, with_miniatures
from ganscope.app.scanning.pools import Pool, seconds_allowed
from ganscope.engines.files import printable
from ganscope.engines.jobs.child import Crashed, Hung
from ganscope.engines.record import Record
from ganscope.engines.regions.items import pending, sum_up
from ganscope.engines.settings import Settings

# A chunk lasts longer than its hand-over, and too short a time to delay an urgent file.
_LIGHT_FILES, _HEAVY_FILES, _CHUNK_BYTES = 24, 2, 4 << 20
# An archive is opened again for each chunk of its items.
_LIGHT_ITEMS, _HEAVY_ITEMS = 64, 8
# More items than these, of a file that was hurried, wait while the scan is paused.
_MOST_URGENT_ITEMS = 16
_FILE_ITSELF = 0
_HUNG = "The decoder hung on this file and was stopped."
_CRASHED = "The decoder crashed on this file, or ran out of memory."


class Task(NamedTuple):
    file: int
    path: str
    settings: Settings


@dataclass(eq=False)
class _Underway:
    task: Task
    signature: str | None
    urgent: bool = False
    records: list[Record] = field(default_factory=list)
    unjudged_items: int = 0


class _Piece(NamedTuple):
    """The work for one of a file's records."""

    file: _Underway
    position: int = _FILE_ITSELF


class _Chunk(NamedTuple):
    """Several files under the same settings, or several items of one file."""

    pieces: list[_Piece]
    second_try: bool = False


class Dispatcher:
    def __init__(self, pool: Pool, case: Path | None, passes: list[Settings], miniatures: Miniatures | None) -> None:
        """Tasks under the first settings of `passes` go before those under the next."""
        self.judged_items = 0
        self._pool, self._miniatures = pool, miniatures
        self._case = case if pool.sees_the_case else None
        self._waiting: dict[str, OrderedDict[int, Task]] = {settings.key: OrderedDict() for settings in passes}
        self._waiting_items: deque[_Piece] = deque()
        self._underway: dict[tuple[int, str], _Underway] = {}
        self._in_flight: dict[Future[Any], _Chunk] = {}

    @property
    def busy(self) -> bool:
        return bool(self._in_flight)

    @property
    def unjudged_items(self) -> int:
        return sum(file.unjudged_items for file in self._underway.values())

    def waiting(self, settings: Settings) -> int:
        return len(self._waiting[settings.key])

    def queue(self, task: Task) -> None:
        self._waiting[task.settings.key][task.file] = task

    def hurry(self, task: Task) -> None:
        if (task.file, task.settings.key) not in self._underway:
            self.unqueue(task.file)
            self._send(_Chunk([self._begin(task, urgent=True)]))

    def unqueue(self, file: int) -> None:
        for waiting in self._waiting.values():
            waiting.pop(file, None)

    def abandon(self, files: set[int]) -> None:
        for file in files:
            self.unqueue(file)
        self._underway = {key: one for key, one in self._underway.items() if one.task.file not in files}
        self._waiting_items = deque(filter(self._is_wanted, self._waiting_items))
        for future, chunk in list(self._in_flight.items()):
            if not any(map(self._is_wanted, chunk.pieces)):
                future.cancel()
                del self._in_flight[future]

    def fill(self) -> None:
        """Until every worker has a chunk, and one in reserve."""
        while len(self._in_flight) < 2 * self._pool.size and (pieces := self._next_items() or self._next_files()):
            self._send(_Chunk(pieces))

    def collect(self, seconds: float | None) -> list[Analysed]:
        """The files that are finished with all of their items, waiting up to `seconds` for a chunk to end."""
        finished = []
        for future in wait(self._in_flight, seconds, FIRST_COMPLETED).done:
            chunk = self._in_flight.pop(future)
            try:
                answers = future.result()
                if self._miniatures:
                    answers, made = answers
                    self._miniatures.update(made)
            except (Crashed, Hung) as error:
                if self._retry(chunk, error):
                    continue
                answers = [_failure(chunk.pieces[0], error)]
            for piece, answer in zip(chunk.pieces, answers, strict=True):
                if self._is_wanted(piece) and self._take(piece, answer):
                    finished.append(self._finish(piece.file))
        return finished

    def _retry(self, chunk: _Chunk, error: Exception) -> bool:
        """Nothing is blamed for its neighbours, or for one crash: the kernel ends workers too. A hang is not sat out twice."""
        if chunk.second_try or (isinstance(error, Hung) and len(chunk.pieces) == 1):
            return False
        for piece in chunk.pieces:
            self._send(_Chunk([piece], second_try=True))
        return True

    def _is_wanted(self, piece: _Piece) -> bool:
        task = piece.file.task
        return self._underway.get((task.file, task.settings.key)) is piece.file

    def _begin(self, task: Task, urgent: bool = False) -> _Piece:
        file = self._underway[task.file, task.settings.key] = _Underway(task, file_signature(task.path), urgent)
        return _Piece(file)

    def _share(self, most: int, waiting: int) -> int:
        """Near the end chunks shrink, so that the workers finish together."""
        return max(1, min(most, waiting // self._pool.size))

    def _next_files(self) -> list[_Piece]:
        waiting = next(filter(None, self._waiting.values()), None)
        if waiting is None:
            return []
        settings = next(iter(waiting.values())).settings
        most = self._share(_HEAVY_FILES if settings.heavy else _LIGHT_FILES, len(waiting))
        pieces: list[_Piece] = []
        while len(pieces) < most and _bytes_of(pieces) < _CHUNK_BYTES:
            pieces.append(self._begin(waiting.popitem(last=False)[1]))
        return pieces

    def _next_items(self) -> list[_Piece]:
        waiting = self._waiting_items
        if not waiting:
            return []
        file = waiting[0].file
        most = self._share(_HEAVY_ITEMS if file.task.settings.heavy else _LIGHT_ITEMS, len(waiting))
        pieces: list[_Piece] = []
        while waiting and waiting[0].file is file and len(pieces) < most:
            pieces.append(waiting.popleft())
        return pieces

    def _send(self, chunk: _Chunk) -> None:
        first, position = chunk.pieces[0]
        settings = first.task.settings
        function: Callable[..., Any]
        arguments: tuple[object, ...]
        if position == _FILE_ITSELF:
            function, arguments = worker.analyse_files, ([piece.file.task.path for piece in chunk.pieces],)
            seconds = seconds_allowed(_bytes_of(chunk.pieces))
        else:
            items = [first.records[piece.position] for piece in chunk.pieces]
            function, arguments = worker.analyse_items, (first.task.path, items)
            seconds = seconds_allowed(signed_size(first.signature))
        if self._miniatures:
            function, arguments = with_miniatures, (function, *arguments)
        left = self.waiting(settings) + len(self._waiting_items) + len(self._underway)
        future = self._pool.submit(
            function, settings, *arguments, self._case, seconds=seconds, urgent=first.urgent, pictures=left
        )
        self._in_flight[future] = chunk

    def _take(self, piece: _Piece, answer: Any) -> bool:
        """Whether this was the last answer that the file needed."""
        file = piece.file
        if piece.position == _FILE_ITSELF:
            file.records = answer
            self._queue_items(file)
        else:
            file.records[piece.position] = answer
            file.unjudged_items -= 1
            self.judged_items += 1
        return not file.unjudged_items

    def _queue_items(self, file: _Underway) -> None:
        items = [_Piece(file, position) for position, record in enumerate(file.records) if position and pending(record)]
        file.unjudged_items = len(items)
        if file.urgent and len(items) <= _MOST_URGENT_ITEMS:
            for item in reversed(items):
                self._send(_Chunk([item]))
        else:
            file.urgent = False
            self._waiting_items.extend(items)

    def _finish(self, file: _Underway) -> Analysed:
        task = file.task
        del self._underway[task.file, task.settings.key]
        own, *items = sum_up(file.records, task.settings)
        return Analysed(task.file, task.settings, own, file.signature, items)


def _bytes_of(pieces: list[_Piece]) -> int:
    return sum(signed_size(piece.file.signature) for piece in pieces)


def _failure(piece: _Piece, error: Exception) -> Record | list[Record]:
    """What stands in for the worker's answer."""
    cause = _HUNG if isinstance(error, Hung) else _CRASHED
    if piece.position == _FILE_ITSELF:
        return [Record(path=printable(piece.file.task.path), status="error", error=cause)]
    return replace(piece.file.records[piece.position], status="error", error=cause)
