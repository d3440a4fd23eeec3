"""A case as the Python API offers it: by path, and with the results of its latest scan."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Self, TypeAlias

from msgspec import Struct

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import warnings_for
from ganscope.app.casework.log import LogEntry
from ganscope.app.casework.rows import FINDINGS, AnalystFinding, Integrity, Row, nested
from ganscope.app.reports.options import ReportOptions
from ganscope.engines.files import displayable
from ganscope.engines.jobs.progress import finish
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record

PathName: TypeAlias = str | os.PathLike[str]


class CaseFile(Struct, frozen=True):
    """A file of a case, or an item inside one. `record` is None while it waits to be analysed."""

    path: str
    record: Record | None
    finding: str
    finding_by: str
    tags: tuple[str, ...]
    source: str
    note: str
    integrity: Integrity


class OpenCase:
    """Each change is committed, and logged under the case's examiner, before its method returns."""

    def __init__(self, path: PathName) -> None:
        self._case = Case(Path(path))
        self.path = self._case.path
        for warning in warnings_for(self._case):
            warnings.warn(warning, stacklevel=3)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._case.close()

    @property
    def case_id(self) -> str:
        return self._case.detail("case_id")

    @property
    def examiner(self) -> str:
        return self._case.detail("examiner")

    @examiner.setter
    def examiner(self, name: str) -> None:
        self._case.set_details(examiner=name)

    def records(self) -> Iterator[Record]:
        return (file.record for file in self.files() if file.record)

    def files(self) -> Iterator[CaseFile]:
        """In the order in which they were added, each followed by the items inside it."""
        key = self._key
        return (self._file(row, key) for row in nested(self._case.rows(key)))

    def file(self, path: PathName) -> CaseFile:
        return self._file(self._row(path), self._key)

    def log(self) -> list[LogEntry]:
        return list(self._case.log_entries())

    def set_finding(self, path: PathName, finding: AnalystFinding) -> None:
        """The analyst's own finding, which changes no verdict. An empty one clears it."""
        if finding not in FINDINGS:
            raise Problem(f"A finding is one of {', '.join(map(repr, FINDINGS))}.")
        self._case.marks.set_finding([self._row(path)], finding)

    def set_note(self, path: PathName, note: str) -> None:
        self._case.marks.set_note([self._row(path)], note)

    def add_tags(self, path: PathName, *tags: str) -> None:
        self._case.marks.add_tags([self._row(path)], tags)

    def remove_tags(self, path: PathName, *tags: str) -> None:
        self._case.marks.remove_tags([self._row(path)], tags)

    def write_report(self, out: PathName, files: Iterable[PathName] | None = None, **options: Any) -> Path:
        """As `out`'s suffix says: .html, .pdf, .csv or .json. `options` are those of `ganscope report`."""
        ids = None if files is None else [id for path in files for id in self._ids(path)]
        with closing(Workers(1)) as workers:
            workers.call(_write_report, self.path, Path(out), ReportOptions(ids=ids, **options))
        return Path(out)

    @property
    def _key(self) -> str:
        latest = self._case.settings()
        return latest.key if latest else ""

    def _ids(self, path: PathName) -> list[int]:
        if ids := self._case.ids_of(os.fspath(path)):
            return ids
        raise Problem(f"{displayable(path)} is not in this case.")

    def _row(self, path: PathName) -> Row:
        """Not the items inside it; and of a file that changed, the row for it as it is now."""
        rows = self._case.rows(self._key, ids=self._ids(path))
        return min(rows, key=lambda row: (len(row.member), row.integrity == "changed", -row.id))

    def _file(self, row: Row, key: str) -> CaseFile:
        record = self._case.record(row.id, key)
        return CaseFile(row.path, record, row.finding, row.finding_by, row.tags, row.source, row.note, row.integrity)


def _write_report(case: Path, out: Path, options: ReportOptions) -> None:
    from ganscope.app.reports.write import write_report  # Only the worker decodes evidence and draws.

    finish(write_report(case, out, options))
