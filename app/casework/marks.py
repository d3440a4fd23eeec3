"""What the analyst adds to a case. Each change is one transaction, one log entry and one step of undo."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from ganscope.app.casework.database import Database
from ganscope.app.casework.log import Log, now
from ganscope.app.casework.results import Results, as_json
from ganscope.app.casework.rows import FINDINGS, AnalystFinding, Row
from ganscope.engines.files import displayable, printable
from ganscope.engines.record import Region

_UNDO_STEPS = 100
_ADD_TAG = "INSERT OR IGNORE INTO tags VALUES (?, ?)"
_REMOVE_TAG = "DELETE FROM tags WHERE file = ? AND tag = ?"
_DROP_REGION = "DELETE FROM kept_regions WHERE id = ?"
_WITH_ITEMS = """
    WITH RECURSIVE family (id) AS (
        SELECT value FROM json_each(?) UNION SELECT files.id FROM files JOIN family ON parent = family.id)
    SELECT id FROM family JOIN files USING (id) WHERE NOT removed
"""


class KeptRegion(Struct, frozen=True):
    """An area that the analyst chose, with its verdict under the settings of that key."""

    id: int
    region: Region
    settings: str
    examiner: str
    time: str


class Undone(NamedTuple):
    description: str
    ids: list[int]


class _Step(NamedTuple):
    """A change as the log has it, and the statement that takes it back, to be run once for each of `parameters`."""

    action: str
    detail: str
    ids: list[int]
    reversal: str
    parameters: Sequence[Sequence[Any]]


class Marks:
    """Each change returns the ids of the rows that it changed."""

    def __init__(self, database: Database, log: Log, results: Results) -> None:
        self._database, self._log, self._results = database, log, results
        self._steps: deque[_Step] = deque(maxlen=_UNDO_STEPS)

    @property
    def next_undo(self) -> str | None:
        return self._steps[-1].action if self._steps else None

    def undo(self) -> Undone | None:
        if not self._steps:
            return None
        step = self._steps[-1]
        with self._database.transaction():
            self._database.each(step.reversal, step.parameters)
            self._log.add(f"Undid: {step.action}", step.detail)
        self._steps.pop()
        return Undone(step.action, step.ids)

    def set_finding(self, rows: list[Row], finding: AnalystFinding) -> list[int]:
        examiner = self._log.examiner
        values = {row.id: (finding, examiner, row.outcome) if finding else ("", "", "") for row in rows}
        action = f"Marked {FINDINGS[finding].lower()}" if finding else "Cleared the finding"
        return self._update(action, rows, ("finding", "finding_by", "verdict_seen"), values)

    def set_source(self, rows: list[Row], source: str) -> list[int]:
        source = printable(source.strip())
        action = f"Set the source to “{source}”" if source else "Cleared the source"
        return self._update(action, rows, ("source",), {row.id: (source,) for row in rows})

    def set_note(self, rows: list[Row], note: str) -> list[int]:
        note = printable(note)
        action = "Wrote a note" if note else "Cleared the note"
        return self._update(action, rows, ("note",), {row.id: (note,) for row in rows}, note)

    def add_tags(self, rows: list[Row], tags: Iterable[str]) -> list[int]:
        tags = list(dict.fromkeys(printable(tag.strip()) for tag in tags if tag.strip()))
        held = self._tagged(rows)
        pairs = [(row.id, tag) for row in rows for tag in tags if (row.id, tag) not in held]
        return self._retag(f"Tagged {_quoted(tags)}", rows, pairs, _ADD_TAG, _REMOVE_TAG)

    def remove_tags(self, rows: list[Row], tags: Iterable[str]) -> list[int]:
        tags = list(tags)
        pairs = [(id, tag) for id, tag in self._tagged(rows) if tag in tags]
        return self._retag(f"Took off the tag {_quoted(tags)}", rows, pairs, _REMOVE_TAG, _ADD_TAG)

    def all_tags(self) -> list[str]:
        return self._database.column(
            "SELECT DISTINCT tag FROM tags JOIN files ON file = id WHERE NOT removed ORDER BY tag"
        )

    def remove(self, rows: list[Row]) -> list[int]:
        """With the items inside them. The rows are only hidden, so that adding a file again brings its work back."""
        ids = self._database.column(_WITH_ITEMS, [as_json([row.id for row in rows])])
        hashed = "\n".join(displayable(row.path) + (f" (SHA-256 {row.sha256})" if row.sha256 else "") for row in rows)
        parameters = [(id,) for id in ids]
        changed = list(dict.fromkeys([*ids, *self._results.copies_of(ids)]))
        step = _Step("Removed from the case", hashed, changed, "UPDATE files SET removed = 0 WHERE id = ?", parameters)
        return self._apply(step, "UPDATE files SET removed = 1 WHERE id = ?", parameters)

    def keep_region(self, row: Row, region: Region, key: str) -> list[int]:
        with self._database.transaction():
            id = self._database.value(
                "INSERT INTO kept_regions VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                [row.id, as_json(region), key, self._log.examiner, now()],
            )
            step = _Step("Kept a region", _region_detail(row, region), [row.id], _DROP_REGION, [(id,)])
            self._log.add(step.action, step.detail)
        self._steps.append(step)
        return step.ids

    def drop_region(self, row: Row, kept: KeptRegion) -> list[int]:
        stored = self._database.rows("SELECT * FROM kept_regions WHERE id = ?", [kept.id])
        reversal = "INSERT INTO kept_regions VALUES (?, ?, ?, ?, ?, ?)"
        step = _Step("Dropped a region", _region_detail(row, kept.region), [row.id], reversal, stored)
        return self._apply(step, _DROP_REGION, [(id,) for id, *_ in stored])

    def kept_regions(self, file: int) -> list[KeptRegion]:
        query = "SELECT id, json, settings, examiner, time FROM kept_regions WHERE file = ? ORDER BY id"
        return [
            KeptRegion(id, msgspec.json.decode(json, type=Region), *rest)
            for id, json, *rest in self._database.rows(query, [file])
        ]

    def _update(
        self,
        action: str,
        rows: list[Row],
        columns: tuple[str, ...],
        values: Mapping[int, tuple[str, ...]],
        text: str = "",
    ) -> list[int]:
        """What was there is read from the case, since the caller's rows may be out of date."""
        query = f"SELECT {', '.join(columns)}, id FROM files WHERE id IN (SELECT value FROM json_each(?))"
        before = [old for old in self._database.rows(query, [as_json(list(values))]) if old[:-1] != values[old[-1]]]
        ids = [old[-1] for old in before]
        statement = f"UPDATE files SET {', '.join(f'{column} = ?' for column in columns)} WHERE id = ?"
        detail = _paths(rows, ids) + (f": {text}" if text else "")
        return self._apply(_Step(action, detail, ids, statement, before), statement, [(*values[id], id) for id in ids])

    def _tagged(self, rows: list[Row]) -> set[tuple[int, str]]:
        query = "SELECT file, tag FROM tags WHERE file IN (SELECT value FROM json_each(?))"
        return set(self._database.rows(query, [as_json([row.id for row in rows])]))

    def _retag(
        self, action: str, rows: list[Row], pairs: list[tuple[int, str]], change: str, reversal: str
    ) -> list[int]:
        ids = sorted({id for id, _ in pairs})
        return self._apply(_Step(action, _paths(rows, ids), ids, reversal, pairs), change, pairs)

    def _apply(self, step: _Step, statement: str, parameters: Sequence[Sequence[Any]]) -> list[int]:
        if not parameters:
            return []
        with self._database.transaction():
            self._database.each(statement, parameters)
            self._log.add(step.action, step.detail)
        self._steps.append(step)
        return step.ids


def _paths(rows: list[Row], ids: list[int]) -> str:
    """One a line. A line break in a name is spelt out, so that it cannot pose as another file."""
    changed = set(ids)
    return "\n".join(displayable(row.path) for row in rows if row.id in changed)


def _quoted(tags: list[str]) -> str:
    return ", ".join(f"“{tag}”" for tag in tags)


def _region_detail(row: Row, region: Region) -> str:
    return f"{displayable(row.path)}: {region.box}, {(region.verdict or 'no verdict').replace('_', ' ')}"
