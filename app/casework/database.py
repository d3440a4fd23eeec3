"""The SQLite file under a case: creating, checking and connecting, with its errors in plain words."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ganscope.engines.files import replacing
from ganscope.engines.problems import Problem

FORMAT_VERSION = 1
BUSY_SECONDS = 5.0
_APPLICATION_ID = b"GANS"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_LOCKED: "is locked by another program",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. What was committed is safe",
    sqlite3.SQLITE_IOERR: "cannot be written: the disk is full or failing. What was committed is safe",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_NOTADB: "is damaged or is not a GANscope case",
}


class Database:
    """One connection, for one thread."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path.absolute()
        self._writing = False
        with self._explained():
            if create and not (path.exists() and path.stat().st_size):
                with replacing(path) as partial, closing(sqlite3.connect(partial)) as fresh:
                    fresh.executescript(f"BEGIN; {Path(__file__).with_name('schema.sql').read_text()} COMMIT;")
            if not path.is_file():
                raise Problem(f"There is no case file {path}.")
            self._connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None)
        try:
            self._check_format()
        except Problem:
            self._connection.close()
            raise

    def rows(self, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, parameters).fetchall()

    def value(self, query: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.rows(query, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends."""
        if not self._writing:
            # With a write-ahead log, the window's reads never wait for the scan's commits.
            self.rows("PRAGMA journal_mode = WAL")
            self._writing = True
        self.rows("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    def copy_to(self, target: Path) -> None:
        with self._explained(), replacing(target) as partial, closing(sqlite3.connect(partial)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        if self._writing:
            # The last writer leaves one plain file, which also opens from read-only media.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
        self._connection.close()

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != int.from_bytes(_APPLICATION_ID):
            raise Problem(f"{self.path} is not a GANscope case.")
        if (version := self.value("PRAGMA user_version")) > FORMAT_VERSION:
            raise Problem(f"{self.path} has case format {version}, from a newer GANscope. Upgrade to open it.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            cause = _CAUSES.get(code)
            raise Problem(f"The case {self.path} {cause or f'cannot be used: {error}'}.") from error
