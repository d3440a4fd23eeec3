"""Feeding files to a pool in chunks, with a bounded number in flight."""

from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ganscope.app.casework.case import Result
from ganscope.app.casework.integrity import file_signature, signed_size
from ganscope.app.scanning.pools import Pool
from ganscope.engines.files import printable
from ganscope.engines.jobs.child import Hung
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

PATIENCE_SECONDS = 120.0
_SLOWEST_BYTES_A_SECOND = 10e6
_CHUNK_BYTES = 4 << 20


class Job(NamedTuple):
    id: int
    path: str
    settings: Settings


class _Sent(NamedTuple):
    job: Job
    signature: str | None

    @property
    def size(self) -> int:
        return signed_size(self.signature)


class Dispatcher:
    def __init__(self, pool: Pool, case: Path | None) -> None:
        self._pool = pool
        self._case = case
        self._in_flight: dict[Future[list[Record]], list[_Sent]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._in_flight)

    def fill(self, waiting: deque[Job]) -> None:
        """Take jobs from the front until every worker has a chunk and one in reserve."""
        while waiting and len(self._in_flight) < 2 * self._pool.size:
            settings = waiting[0].settings
            # A chunk lasts about a tenth of a second: longer than its hand-over, and too short to delay an urgent file.
            most = min(24 if settings.engines == ("spectrum",) else 3, -(-len(waiting) // self._pool.size))
            chunk: list[_Sent] = []
            while (
                waiting
                and waiting[0].settings is settings
                and len(chunk) < most
                and sum(sent.size for sent in chunk) < _CHUNK_BYTES
            ):
                job = waiting.popleft()
                chunk.append(_Sent(job, file_signature(job.path)))
            self._send(chunk)

    def send_now(self, job: Job) -> None:
        self._send([_Sent(job, file_signature(job.path))])

    def collect(self, seconds: float | None = None) -> list[Result]:
        """What has finished, waiting up to `seconds` for something to."""
        results = []
        failures: tuple[type[Exception], ...] = (TimeoutError, *self._pool.crashes)
        for future in wait(self._in_flight, seconds, FIRST_COMPLETED).done:
            chunk = self._in_flight.pop(future)
            try:
                records = future.result()
            except failures as error:
                if len(chunk) > 1:
                    for sent in chunk:
                        self._send([sent])
                    continue
                records = [Record(path="", status="error", error=_cause(error))]
            for (job, signature), record in zip(chunk, records, strict=True):
                results.append(Result(job.id, job.settings, replace(record, path=printable(job.path)), signature))
        return results

    def _send(self, chunk: list[_Sent]) -> None:
        seconds = PATIENCE_SECONDS + sum(sent.size for sent in chunk) / _SLOWEST_BYTES_A_SECOND
        paths = [str(Path(sent.job.path).absolute()) for sent in chunk]
        self._in_flight[self._pool.submit(chunk[0].job.settings, paths, self._case, seconds)] = chunk


def _cause(error: Exception) -> str:
    if isinstance(error, Hung):
        return "The decoder hung on this file and was stopped."
    return "The decoder crashed on this file, or ran out of memory."
