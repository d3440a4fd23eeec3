"""What a report covers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from ganscope.app.casework.case import Case, StoredSettings
from ganscope.app.casework.rows import Row
from ganscope.engines.files import printable
from ganscope.engines.record import Record


@dataclass
class Contents:
    case: Case
    key: str
    rows: list[Row]
    settings: StoredSettings | None
    whole_case: bool
    date: str

    @classmethod
    def of(cls, case: Case, key: str | None = None, ids: list[int] | None = None) -> "Contents":
        """The results under `key`, or else those of the case's latest scan."""
        key = key or case.detail("settings")
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        return cls(case, key, case.rows(key, ids=ids), case.settings(key), ids is None, date)

    def record(self, row: Row) -> Record:
        missing = Record(path="", sha256=row.sha256, status="error", error="Not analysed with these models.")
        return replace(self.case.record(row.id, self.key) or missing, path=printable(row.path))

    def items(self) -> Iterator[tuple[Row, Record]]:
        return ((row, self.record(row)) for row in self.rows)
