"""A case: its files, their findings under each settings, the analyst's reviews and a log of it all."""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
from msgspec import Struct

from ganscope.app.casework.database import Database
from ganscope.app.casework.rows import Integrity, Review, Row
from ganscope.app.wording import model_names
from ganscope.engines.files import printable
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineName, ModelUsed, Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings, software_version

SUFFIX = ".ganscope"
# Only an accused file's record is opened, and only where its score might not explain the verdict.
_ROWS = """
    SELECT id, path, sha256, integrity, review, note, coalesce(outcome, 'waiting'), coalesce(settings != :full, 0),
           score, spectrum, landmarks, backbone, error,
           CASE WHEN outcome = 'likely_generated' AND coalesce(score, 0) < 0.99 THEN (
               SELECT json_extract(json, '$.provenance.declares_ai') FROM records
               WHERE records.file = id AND records.settings = outcomes.settings) ELSE 0 END,
           signature
    FROM files LEFT JOIN outcomes ON file = id AND settings = coalesce(
        (SELECT settings FROM outcomes WHERE file = id AND settings = :full), :quick)
"""


class StoredSettings(Struct):
    key: str
    software: str
    engines: tuple[EngineName, ...]
    models: list[ModelUsed]

    @property
    def title(self) -> str:
        return f"{model_names(self.models)} (GANscope {self.software})"


class Result(NamedTuple):
    file: int
    settings: Settings
    record: Record
    signature: str | None


class LogEntry(Struct):
    time: str
    examiner: str
    action: str
    detail: str


class Case:
    """Use one `Case` a thread. Every method that changes it has committed when it returns."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self._database = Database(path, create)
        self.path = self._database.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def copy_to(self, target: Path) -> None:
        self._database.copy_to(target)

    def detail(self, name: str) -> str:
        return self._database.value("SELECT value FROM details WHERE name = ?", [name]) or ""

    def set_details(self, **details: str) -> None:
        with self._database.transaction():
            for name, value in details.items():
                if value != self.detail(name):
                    self._database.rows("REPLACE INTO details VALUES (?, ?)", [name, value])
                    self._log(f"Set the {name.replace('_id', ' ID')}", value)

    def add_files(self, paths: Iterable[str]) -> list[int]:
        """The id of each path. A file flagged as changed keeps its row, and its new content gets another."""
        ids = []
        with self._database.transaction():
            for path in map(_stored, paths):
                known = self._database.value("SELECT id FROM files WHERE path = ? AND integrity != 'changed'", [path])
                ids.append(known or self._database.value("INSERT INTO files (path) VALUES (?) RETURNING id", [path]))
        return ids

    def last_id(self) -> int:
        return self._database.value("SELECT max(id) FROM files") or 0

    def ids_of(self, path: str) -> list[int]:
        return [id for (id,) in self._database.rows("SELECT id FROM files WHERE path = ?", [_stored(path)])]

    def owns(self, path: str) -> bool:
        """Whether `path` is the case file or one of SQLite's companions to it."""
        return os.path.abspath(path) in {f"{self.path}{end}" for end in ("", "-wal", "-shm", "-journal")}  # noqa: PTH100

    def refuse_evidence(self, target: Path) -> None:
        """Raise if writing `target` would replace the case or one of its files."""
        if any(self.owns(name) or self.ids_of(name) for name in (str(target), str(target.resolve()))):
            raise Problem(f"{printable(target)} belongs to this case and is never overwritten. Choose another name.")

    def rows(self, key: str, quick_key: str = "", ids: Iterable[int] | None = None) -> list[Row]:
        """With the results made under `key`, or else, marked as preliminary, those made under `quick_key`."""
        chosen = "" if ids is None else "WHERE id IN (SELECT value FROM json_each(:ids))"
        parameters = {"full": key, "quick": quick_key, "ids": msgspec.json.encode(list(ids or ())).decode()}
        stored = self._database.rows(f"{_ROWS} {chosen} ORDER BY id", parameters)
        return [Row(id, os.fsdecode(path), *rest) for id, path, *rest in stored]

    def record(self, file: int, key: str) -> Record | None:
        return self._record("SELECT json FROM records WHERE file = ? AND settings = ?", [file, key])

    def record_of_content(self, sha256: str, key: str) -> Record | None:
        query = "SELECT json FROM files JOIN records ON file = id WHERE sha256 = ? AND settings = ? LIMIT 1"
        record = self._record(query, [sha256, key])
        return record if record and record.status == "ok" else None

    def store(self, results: list[Result], latest: Settings) -> None:
        with self._database.transaction():
            for settings in {result.settings.key: result.settings for result in results}.values():
                stored = StoredSettings(settings.key, software_version(), settings.engines, settings.used)
                self._database.rows("INSERT OR IGNORE INTO settings VALUES (?, ?)", [settings.key, _json(stored)])
            for file, settings, record, signature in results:
                self._store(file, settings.key, record, signature)
            if any(result.settings.key == latest.key for result in results):
                self._make_latest(latest)

    def make_latest(self, settings: Settings) -> None:
        with self._database.transaction():
            self._make_latest(settings)

    def settings(self, key: str | None = None) -> StoredSettings | None:
        """Those of `key`, or else those of the latest scan."""
        stored = self._database.value("SELECT json FROM settings WHERE key = ?", [key or self.detail("settings")])
        return msgspec.json.decode(stored, type=StoredSettings) if stored else None

    def all_settings(self) -> list[StoredSettings]:
        """Of every scan that left results, oldest first."""
        stored = self._database.rows("SELECT json FROM settings ORDER BY rowid")
        return [msgspec.json.decode(json, type=StoredSettings) for (json,) in stored]

    def set_review(self, rows: list[Row], review: Review) -> None:
        with self._database.transaction():
            for row in rows:
                self._database.rows("UPDATE files SET review = ? WHERE id = ?", [review, row.id])
                self._log(f"Marked {review.replace('_', ' ') or 'unreviewed'}", printable(row.path))

    def set_note(self, row: Row, note: str) -> None:
        with self._database.transaction():
            self._database.rows("UPDATE files SET note = ? WHERE id = ?", [note, row.id])
            self._log("Wrote a note", f"{printable(row.path)}: {note}")

    def set_integrity(
        self, row: Row, integrity: Integrity, signature: str | None = None, path: str | None = None
    ) -> None:
        with self._database.transaction():
            query = "UPDATE files SET integrity = ?, signature = ?, path = ? WHERE id = ?"
            self._database.rows(query, [integrity, signature, _stored(path or row.path), row.id])
            if path:
                self._log("Relinked", f"{printable(row.path)} to {printable(path)}")
            elif integrity != row.integrity:
                self._log(f"Found the file {'intact' if integrity == 'ok' else integrity}", printable(row.path))

    def log(self, action: str, detail: str = "") -> None:
        with self._database.transaction():
            self._log(action, detail)

    def log_entries(self) -> Iterator[LogEntry]:
        return (
            LogEntry(*row) for row in self._database.rows("SELECT time, examiner, action, detail FROM log ORDER BY id")
        )

    def _store(self, file: int, key: str, record: Record, signature: str | None) -> None:
        sha256 = self._database.value("SELECT sha256 FROM files WHERE id = ?", [file])
        if sha256 and record.sha256 != sha256:
            # Reviews and notes belong to the bytes that they were made on.
            integrity = "changed" if record.sha256 else "missing"
            self._database.rows("UPDATE files SET integrity = ? WHERE id = ?", [integrity, file])
            self._log(f"Found the file {integrity}", record.path)
            cause = "The file has changed since it was first analysed." if record.sha256 else record.error
            record = Record(path=record.path, status="error", error=cause)
        else:
            query = "UPDATE files SET sha256 = ?, signature = ?, integrity = 'ok' WHERE id = ?"
            self._database.rows(query, [record.sha256, signature, file])
        scores = {result.engine: result.score for result in record.engines}
        outcome = record.verdict or ("skipped" if record.skipped else "error")
        summary = [file, key, outcome, record.score, *map(scores.get, ENGINES), record.error]
        self._database.rows("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", summary)
        self._database.rows("REPLACE INTO records VALUES (?, ?, ?)", [file, key, _json(record)])

    def _make_latest(self, settings: Settings) -> None:
        if self.detail("settings") != settings.key and self.settings(settings.key):
            self._database.rows("REPLACE INTO details VALUES ('settings', ?)", [settings.key])
            self._log("Analysed with", ", ".join(f"{model.name} ({model.sha256[:12]})" for model in settings.used))

    def _record(self, query: str, parameters: list[Any]) -> Record | None:
        stored = self._database.value(query, parameters)
        try:
            return msgspec.json.decode(stored, type=Record) if stored else None
        except msgspec.DecodeError as error:
            raise Problem(f"The case {self.path} is damaged: a stored result cannot be read.") from error

    def _log(self, action: str, detail: str) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._database.rows("INSERT INTO log VALUES (NULL, ?, ?, ?, ?)", [now, self.detail("examiner"), action, detail])


def _stored(path: str) -> bytes:
    # Links are not resolved: a case names a file as the analyst gave it.
    return os.fsencode(os.path.abspath(path))  # noqa: PTH100


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
