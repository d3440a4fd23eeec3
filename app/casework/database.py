"""The SQLite file under a case: creating, checking and connecting, with its errors in plain words."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ganscope.engines.files import displayable, replacing
from ganscope.engines.problems import Problem, SystemFailure

FORMAT_VERSION = 2
BUSY_SECONDS = 5.0
Parameters = Sequence[Any] | dict[str, Any]
_APPLICATION_ID = b"GANS"
_CHECKPOINT_BYTES = 8 << 20
# Where the file's header says whether it uses a write-ahead log, and the value that says so.
_JOURNAL_OFFSET, _USES_WAL = 18, b"\x02"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_LOCKED: "is locked by another program",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_NOTADB: "is damaged or is not a GANscope case",
}
_SYSTEM_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. What was committed is safe",
    sqlite3.SQLITE_IOERR: "cannot be written: the disk is full or failing. What was committed is safe",
}


class Incomplete(Problem):
    """The case was copied without the file that holds its latest work."""


def companions(path: Path) -> list[Path]:
    """The files that SQLite keeps beside a case."""
    return [Path(f"{path.resolve()}{end}") for end in ("-wal", "-shm", "-journal")]


def statements(script: str) -> Iterator[str]:
    """One by one, since `executescript` would commit the transaction that they belong to."""
    statement = ""
    for line in Path(__file__).with_name(script).read_text().splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


class Database:
    """One connection, for one thread."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path.absolute()
        self._resources = ExitStack()
        self._private = False
        with self._explained():
            if create and not os.path.lexists(path):
                self._create()
            self._check_kind()
            self.writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
            if self.writable:
                self._connect(self.path, "rw")
            elif self._needs_recovery():
                self._move_to_private_copy()
            else:
                self._connect(self.path, "ro")

    @property
    def version(self) -> int:
        return self.value("PRAGMA user_version")

    def rows(self, query: str, parameters: Parameters = ()) -> list[Any]:
        with self._explained():
            return self._connection.execute(query, parameters).fetchall()

    def stream(self, query: str, parameters: Parameters = ()) -> Iterator[Any]:
        """For long answers, whose rows the garbage collector would pass over many times if all were held at once."""
        with self._explained():
            yield from self._connection.execute(query, parameters)

    def column(self, query: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(query, parameters)]

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(query, parameters)
        return rows[0][0] if rows else None

    def each(self, query: str, parameters: Iterable[Parameters]) -> None:
        with self._explained():
            self._connection.executemany(query, parameters)

    def detail(self, name: str) -> str:
        return self.value("SELECT value FROM details WHERE name = ?", [name]) or ""

    def set_detail(self, name: str, value: str) -> None:
        self.rows("REPLACE INTO details VALUES (?, ?)", [name, value])

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The queries inside all see the case as it was at one moment."""
        self.rows("SAVEPOINT reading")
        try:
            yield
        finally:
            if self._connection.in_transaction:
                self.rows("RELEASE reading")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. Inside another, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        if not self.writable:
            raise Problem(f"The case {displayable(self.path)} is read-only.")
        if self.value("PRAGMA journal_mode") != "wal":
            # With a write-ahead log, the window's reads never wait for the scan's commits.
            self.rows("PRAGMA journal_mode = WAL")
            self._checkpoint()
        elif self._wal_bytes() > _CHECKPOINT_BYTES:
            self._checkpoint()
        with self.adjustment():
            yield

    @contextmanager
    def adjustment(self) -> Iterator[None]:
        """A transaction that readies the case for use. On a read-only case it changes a private copy."""
        if not (self.writable or self._private):
            self._move_to_private_copy()
        self.rows("BEGIN IMMEDIATE")
        with self._explained(), self._connection:
            yield

    def lacks_its_wal(self) -> bool:
        # Format 1 has no flag. Its first commit wrote to the log, so at least the loss of everything shows.
        awaited = self.detail("awaits_wal") if self.version > 1 else not self.value("SELECT count(*) FROM log")
        return bool(awaited) and self.is_without_wal()

    def is_without_wal(self) -> bool:
        """Whether the file is set to use a write-ahead log, and there is none."""
        return self.value("PRAGMA journal_mode") == "wal" and not self._wal_bytes()

    def copy_to(self, target: Path) -> None:
        with self._explained("The copy of the case"), closing(sqlite3.connect(target)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def close(self, settle: bool = True) -> None:
        if settle and self.writable:
            # This succeeds for the last connection alone. It leaves one plain file, which opens from read-only media.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
        self._resources.close()

    def _create(self) -> None:
        refuse_companions(self.path)
        with suppress(FileExistsError), replacing(self.path) as partial, closing(sqlite3.connect(partial)) as fresh:
            fresh.executescript(f"BEGIN; {''.join(statements('schema.sql'))} COMMIT;")
            # Of two scans that start at once, the second must not replace the case that the first is filling.
            self.path.touch(exist_ok=False)

    def _check_kind(self) -> None:
        if not self.path.is_file():
            raise Problem(f"There is no case file {displayable(self.path)}.")
        # A usual connection would recover, and so change, another program's database that was named by mistake.
        # Reading the header ourselves would release the locks that this process holds on the file.
        with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as untouched:
            # With this, a file that another process is extending just now is not taken for a damaged one.
            untouched.execute("PRAGMA writable_schema = ON")
            if untouched.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(_APPLICATION_ID):
                raise Problem(f"{displayable(self.path)} is not a GANscope case.")

    def _connect(self, path: Path, mode: str) -> None:
        self._connection = sqlite3.connect(
            f"{path.as_uri()}?mode={mode}", timeout=BUSY_SECONDS, isolation_level=None, uri=True
        )
        self._resources.callback(self._connection.close)
        self._wal = companions(path)[0]
        self._connection.executescript("PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 0")

    def _needs_recovery(self) -> bool:
        with self.path.open("rb") as file:
            file.seek(_JOURNAL_OFFSET)
            return file.read(1) == _USES_WAL or any(path.exists() for path in companions(self.path))

    def _move_to_private_copy(self) -> None:
        self._resources.close()
        copy = Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="ganscope-"))) / "case"
        for source, target in zip([self.path, *companions(self.path)], [copy, *companions(copy)], strict=True):
            if source.exists():
                shutil.copyfile(source, target)
        self._connect(copy, "rw")
        self._private = True

    def _checkpoint(self) -> None:
        """The flag reaches the main file set, and is cleared in the write-ahead log: the file alone shows what it lacks."""
        self.set_detail("awaits_wal", "yes")
        self.rows("PRAGMA wal_checkpoint(PASSIVE)")
        self.set_detail("awaits_wal", "")

    def _wal_bytes(self) -> int:
        return self._wal.stat().st_size if self._wal.exists() else 0

    @contextmanager
    def _explained(self, subject: str = "The case") -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _SYSTEM_CAUSES:
                raise SystemFailure(f"{subject} {displayable(self.path)} {_SYSTEM_CAUSES[code]}.") from error
            cause = _CAUSES.get(code, f"cannot be used: {error}")
            raise Problem(f"{subject} {displayable(self.path)} {cause}.") from error


def refuse_companions(path: Path) -> None:
    """SQLite would delete these, or apply them to a new case of that name."""
    for companion in companions(path):
        if os.path.lexists(companion):
            raise Problem(
                f"{displayable(companion)} exists, so a case cannot be written beside it. Choose another name."
            )
