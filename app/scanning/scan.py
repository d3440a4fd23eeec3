"""A whole scan, in order: what the command line runs."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from ganscope.app.casework.case import Case, Result
from ganscope.app.casework.integrity import admit
from ganscope.app.scanning.dispatch import Dispatcher, Job
from ganscope.app.scanning.pools import Pool
from ganscope.engines.files import printable
from ganscope.engines.media.walk import Entry
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

_ADMITTED_AT_ONCE = 256
# How far the scan may run ahead of a slow file, whose record must come first.
_MOST_AHEAD = 4096


def unlisted(entry: Entry) -> Record:
    return Record(path=printable(entry.path), status="error", error=entry.problem)


def scan(entries: Iterable[Entry], settings: Settings, pool: Pool, case: Case | None = None) -> Iterator[Record]:
    """One record an entry. With a case, each result is committed as it arrives, and only missing ones are computed."""
    dispatcher = Dispatcher(pool, case.path if case else None)
    numbered = enumerate(entry for entry in entries if not (case and case.owns(entry.path)))
    waiting: deque[Job] = deque()
    ready: dict[int, Record] = {}
    file_ids: dict[int, int] = {}
    admitted = yielded = 0

    def arrive(results: list[Result]) -> None:
        if case and results:
            case.store([result._replace(file=file_ids.pop(result.file)) for result in results], settings)
        ready.update((result.file, result.record) for result in results)

    while True:
        if len(waiting) < _ADMITTED_AT_ONCE and admitted - yielded < _MOST_AHEAD:
            batch = list(islice(numbered, _ADMITTED_AT_ONCE))
            admitted += len(batch)
            if admitted == yielded:
                break
            rows = (
                admit(case, [entry.path for _, entry in batch], settings.key) if case and batch else [None] * len(batch)
            )
            for (number, entry), row in zip(batch, rows, strict=True):
                if case and row and row.judged and (stored := case.record(row.id, settings.key)):
                    missing = row.integrity == "missing"
                    ready[number] = (
                        unlisted(Entry(entry.path, "The file is missing."))
                        if missing
                        else replace(stored, path=printable(entry.path))
                    )
                    continue
                if row:
                    file_ids[number] = row.id
                if entry.problem:
                    arrive([Result(number, settings, unlisted(entry), None)])
                else:
                    waiting.append(Job(number, entry.path, settings))
        dispatcher.fill(waiting)
        if yielded not in ready:
            arrive(dispatcher.collect())
        while yielded in ready:
            yield ready.pop(yielded)
            yielded += 1
    if case:
        case.make_latest(settings)
