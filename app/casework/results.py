"""Storing and reading what the analysis said of a file and of the items inside it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ganscope.app.casework.database import Database
from ganscope.app.casework.log import Log
from ganscope.app.casework.places import obstacle
from ganscope.app.casework.rows import INTEGRITY, Integrity
from ganscope.app.wording import model_names
from ganscope.engines.files import displayable, printable
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineName, ModelUsed, Parent, Record
from ganscope.engines.settings import Settings, software_version

# Enough to keep a badge right while a scan runs, without a cost that grows with the square of a file's copies.
_COPIES_TOLD = 16
_RECORDS = """
    SELECT json, likeness, files.path, files.member, parents.member
    FROM files JOIN records ON records.file = files.id AND settings = :key
    LEFT JOIN likenesses ON likenesses.file = files.id LEFT JOIN files AS parents ON parents.id = files.parent
"""


class StoredSettings(Struct):
    key: str
    software: str
    engines: tuple[EngineName, ...]
    models: list[ModelUsed]

    @property
    def title(self) -> str:
        return f"{model_names(self.models)} (GANscope {self.software})"


class Analysed(NamedTuple):
    """`signature` is the file's from before it was read. In `items`, a parent comes before what it holds."""

    file: int
    settings: Settings
    record: Record
    signature: str | None
    items: Sequence[Record] = ()


class Results:
    """Its writing methods run inside the caller's transaction."""

    def __init__(self, database: Database, log: Log) -> None:
        self._database, self._log = database, log

    def of_row(self, file: int, key: str) -> Record | None:
        return next(iter(self._read("WHERE files.id = :file", key, file=file)), None)

    def of_file(self, file: int, key: str, path: str | None) -> list[Record]:
        chosen = "WHERE files.id = :file OR files.outer_file = :file ORDER BY records.rowid"
        return self._read(chosen, key, path, file=file)

    def of_content(self, sha256: str, key: str) -> Record | None:
        chosen = "WHERE files.sha256 = :sha256 AND json_extract(json, '$.status') = 'ok' LIMIT 1"
        return next(iter(self._read(chosen, key, sha256=sha256)), None)

    def store_settings(self, settings: Settings) -> None:
        stored = StoredSettings(settings.key, software_version(), settings.engines, settings.used)
        self._database.rows("INSERT OR IGNORE INTO settings VALUES (?, ?)", [settings.key, as_json(stored)])

    def store(self, analysed: Analysed) -> list[int]:
        """The ids of the rows that may now read differently."""
        file, key, record = analysed.file, analysed.settings.key, analysed.record
        known = self._database.rows("SELECT path, sha256 FROM files WHERE id = ? AND NOT removed", [file])
        if not known:
            return []
        stored_path, sha256 = known[0]
        if sha256 and record.sha256 != sha256:
            self._store_failure(file, key, record, os.fsdecode(stored_path))
        else:
            self._database.rows("UPDATE files SET sha256 = ? WHERE id = ?", [record.sha256, file])
            self.set_integrity(file, "ok", analysed.signature)
            self._store_record(file, key, record)
            self._store_items(analysed)
        family = self._database.column("SELECT id FROM files WHERE id = :id OR outer_file = :id", {"id": file})
        return list(dict.fromkeys([*family, *self.copies_of(family)]))

    def copies_of(self, ids: list[int]) -> list[int]:
        query = "SELECT id FROM files WHERE sha256 = (SELECT sha256 FROM files WHERE id = ?) AND removed = 0 LIMIT ?"
        return [copy for id in ids for copy in self._database.column(query, [id, _COPIES_TOLD])]

    def set_integrity(self, file: int, integrity: Integrity, signature: str | None) -> None:
        path, before = self._database.rows("SELECT path, integrity FROM files WHERE id = ?", [file])[0]
        self._database.rows(
            "UPDATE files SET integrity = :integrity, signature = :signature WHERE id = :id OR outer_file = :id",
            {"id": file, "integrity": integrity, "signature": signature},
        )
        if integrity != before:
            self._log.add(f"Found the file {'intact' if integrity == 'ok' else integrity}", os.fsdecode(path))

    def _store_failure(self, file: int, key: str, record: Record, path: str) -> None:
        """The row's bytes were not seen. Its findings, notes and any verdict belong to those bytes, and stay."""
        # A timeout or a crash says nothing about the file.
        if integrity := "changed" if record.sha256 else obstacle(path):
            self.set_integrity(file, integrity, None)
        earlier = self.of_row(file, key)
        if not (earlier and earlier.verdict):
            cause = INTEGRITY["changed"] if record.sha256 else record.error
            self._store_record(file, key, Record(path=record.path, status="error", error=cause))

    def _store_items(self, analysed: Analysed) -> None:
        file, key = analysed.file, analysed.settings.key
        known = self._database.rows("SELECT id, member, sha256 FROM files WHERE outer_file = ?", [file])
        absent = {member: id for id, member, _ in known}
        ids = {analysed.record.path: file}
        for item in analysed.items:
            member = item.path.removeprefix(analysed.record.path)
            parent = ids[item.parent.path] if item.parent else file
            id = ids[item.path] = absent.pop(member, None) or self._database.value(
                "INSERT INTO files (path, member, parent, outer_file, signature) "
                "SELECT path, ?, ?, id, signature FROM files WHERE id = ? RETURNING id",
                [member, parent, file],
            )
            self._database.rows("UPDATE files SET sha256 = coalesce(?, sha256) WHERE id = ?", [item.sha256, id])
            self._store_record(id, key, item)
        for id in absent.values():
            self._forget(id, key)
            self._database.rows(
                "REPLACE INTO outcomes (file, settings, outcome, error) VALUES (?, ?, 'error', ?)",
                [id, key, "This item was not reached when its file was analysed again."],
            )

    def _store_record(self, file: int, key: str, record: Record) -> None:
        declared, credentials = record.provenance.declares_ai, record.provenance.c2pa
        pixels_accuse = record.score is not None and record.threshold is not None and record.score >= record.threshold
        summary = [
            *(file, key, record.verdict or ("skipped" if record.skipped else "error"), record.score, record.error),
            *(record.width, record.height, bool(record.frames), declared),
            declared and record.verdict == "likely_generated" and not pixels_accuse,
            credentials is not None and credentials.state == "tampered",
            record.device,
        ]
        self._forget(file, key)
        self._database.rows("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", summary)
        self._database.each(
            "INSERT INTO scores VALUES (?, ?, ?, ?)",
            [(file, key, result.engine, result.score) for result in record.engines if result.score is not None],
        )
        self._database.rows(
            "INSERT INTO records VALUES (?, ?, ?)", [file, key, as_json(replace(record, likeness=None))]
        )
        if record.likeness:
            self._database.rows("REPLACE INTO likenesses VALUES (?, ?)", [file, record.likeness])

    def _forget(self, file: int, key: str) -> None:
        for table in ("scores", "records"):
            self._database.rows(f"DELETE FROM {table} WHERE file = ? AND settings = ?", [file, key])

    def _read(self, chosen: str, key: str, path: str | None = None, **parameters: object) -> list[Record]:
        """Under the file's present path, which relinking may have changed since."""
        records = []
        for json, likeness, stored, member, parents_member in self._database.rows(
            f"{_RECORDS} {chosen}", {"key": key, **parameters}
        ):
            try:
                record = msgspec.json.decode(json, type=Record)
            except msgspec.DecodeError as error:
                cause = "is damaged: a stored result cannot be read"
                raise Problem(f"The case {displayable(self._database.path)} {cause}.") from error
            root = printable(path or os.fsdecode(stored))
            parent = Parent(root + parents_member, record.parent.sha256) if member and record.parent else None
            records.append(replace(record, path=root + member, parent=parent, likeness=likeness))
        return records


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
