"""What runs inside a worker process, on this machine or on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from ganscope.app.casework.case import Case
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

if TYPE_CHECKING:
    from ganscope.engines.analysis import Analyser, Seen

_recent: LRUCache[tuple[str, str, str], Record] = LRUCache(1000)


class _Twins:
    """Identical files are analysed once: their result comes from the case, or from this worker's recent ones."""

    def __init__(self, case: Case | None) -> None:
        self._case = case

    def find(self, sha256: str, settings: Settings) -> Record | None:
        recent = _recent.get((sha256, settings.key, settings.device))
        return recent or (self._case.record_of_content(sha256, settings.key) if self._case else None)

    def remember(self, records: list[Record], settings: Settings) -> list[Record]:
        for record in records:
            if record.sha256 and record.verdict:
                _recent[record.sha256, settings.key, settings.device] = record
        return records


def analyse_files(
    settings: Settings, paths: list[str], case: Path | None = None, seen: "Seen | None" = None
) -> list[list[Record]]:
    """For each file its own record, then those of its items, which are only listed."""
    with _twins_in(case) as twins:
        analyser = analyser_for(settings)
        return [twins.remember(analyser.analyse_file(path, twins.find, seen), settings) for path in paths]


def analyse_items(
    settings: Settings, path: str, items: list[Record], case: Path | None = None, seen: "Seen | None" = None
) -> list[Record]:
    with _twins_in(case) as twins:
        return twins.remember(analyser_for(settings).analyse_items(path, items, twins.find, seen), settings)


def analyse_region(
    settings: Settings, path: str, sha256: str, box: tuple[int, int, int, int], seconds: float | None
) -> Record:
    return analyser_for(settings).analyse_region(path, sha256, box, seconds)


@contextmanager
def _twins_in(path: Path | None) -> Iterator[_Twins]:
    with Case(path) if path else nullcontext() as case:
        yield _Twins(case)


def analyser_for(settings: Settings) -> "Analyser":
    from ganscope.engines.analysis import worker_analyser  # Only workers import torch.

    return worker_analyser(settings)
