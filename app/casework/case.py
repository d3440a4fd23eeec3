"""A case: its files, their results under each settings, the analyst's findings and a log of it all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Self

import msgspec

from ganscope.app.casework.database import FORMAT_VERSION, Database, Incomplete, companions, refuse_companions
from ganscope.app.casework.listing import read_rows
from ganscope.app.casework.log import Log, LogEntry, this_account
from ganscope.app.casework.marks import Marks
from ganscope.app.casework.migration import migrate
from ganscope.app.casework.places import absolute, follow_move, remember_folder, stored_path
from ganscope.app.casework.results import Analysed, Results, StoredSettings
from ganscope.app.casework.rows import Integrity, Row
from ganscope.engines.files import displayable, printable
from ganscope.engines.outputs import guard_output, identity, writing_output
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

SUFFIX = ".ganscope"
_LIKENESSES_AT_ONCE = 2000
_LOSS = "It was copied without its -wal file, so the work done last is lost."


class Case:
    """Use one `Case` a thread. Every method that changes it has committed when it returns."""

    def __init__(self, path: Path, create: bool = False, accept_loss: bool = False) -> None:
        self.database = Database(path, create)
        self.path, self.writable = self.database.path, self.database.writable
        self._log = Log(self.database)
        self._results = Results(self.database, self._log)
        self.marks = Marks(self.database, self._log, self._results)
        self._own_files = [self.path.resolve(), *companions(self.path), Path(f"{self.path}.lock")]
        try:
            self._make_ready(accept_loss)
        except BaseException:
            self.database.close(settle=False)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Makes one commit of all changes inside."""
        return self.database.transaction()

    def copy_to(self, target: Path) -> None:
        guard_output(target, "case", self.protected_paths())
        refuse_companions(target)
        with writing_output(target, "case") as partial:
            self.database.copy_to(partial)
            with closing(Database(partial)) as copy, copy.adjustment():
                remember_folder(copy, absolute(target.parent))

    def detail(self, name: str) -> str:
        return self.database.detail(name)

    def set_details(self, **details: str) -> None:
        """Naming the examiner, even as before, makes this account the one that works on the case."""
        with self.transaction():
            taking_over = "examiner" in details and self.other_account() is not None
            if "examiner" in details:
                self.database.set_detail("account", this_account())
            # The examiner comes first, since the other entries are theirs.
            for name in sorted(details, key=lambda name: name != "examiner"):
                value = printable(details[name])
                if value != self.detail(name) or (taking_over and name == "examiner"):
                    self.database.set_detail(name, value)
                    self.log(f"Set the {name.replace('_id', ' ID')}", value)

    def other_account(self) -> str | None:
        """The account that last named the examiner, unless it is this one."""
        account = self.detail("account")
        return account if account and account != this_account() else None

    def add_files(self, paths: Iterable[str]) -> list[int]:
        """The id of each path. A file flagged as changed keeps its row, and its new content gets another."""
        ids = []
        with self.transaction():
            for path in map(stored_path, paths):
                known = self.database.value(
                    "SELECT id FROM files WHERE path = ? AND member = '' AND integrity != 'changed' AND NOT removed "
                    "ORDER BY sha256 IS NULL, id DESC",
                    [path],
                )
                ids.append(known or self.database.value("INSERT INTO files (path) VALUES (?) RETURNING id", [path]))
        return ids

    def last_id(self) -> int:
        return self.database.value("SELECT max(id) FROM files") or 0

    def ids_of(self, path: str) -> list[int]:
        """The rows of a file and of its items, or those of one item, by a path such as `outer.zip!/inner.jpg`."""
        query = "SELECT id FROM files WHERE path = :path AND :member IN ('', member) AND NOT removed ORDER BY id"
        ends = [len(path), *(position for position in range(len(path)) if path.startswith("!/", position))]
        for end in ends:
            if ids := self.database.column(query, {"path": stored_path(path[:end]), "member": printable(path[end:])}):
                return ids
        # The case may know the file under another of its names.
        wanted = identity(path)
        return [row.id for row in self.rows("") if identity(row.file_path) == wanted] if wanted else []

    def owns(self, path: str) -> bool:
        """Whether `path` is the case file or one of its companions, under any name."""
        file = identity(path)
        if file is None:
            return Path(os.path.realpath(path)) in self._own_files
        return any(file == identity(own) for own in self._own_files)

    def protected_paths(self) -> list[str]:
        """What no output may replace: the case, its companions and its evidence, removed rows included."""
        evidence = self.database.column("SELECT path FROM files WHERE outer_file IS NULL")
        return [*map(str, self._own_files), *map(os.fsdecode, evidence)]

    def rows(self, key: str, quick_key: str = "", ids: Iterable[int] | None = None) -> list[Row]:
        """With the results made under `key`, or else, marked as preliminary, those made under `quick_key`."""
        return read_rows(self.database, key, quick_key, ids)

    def record(self, file: int, key: str) -> Record | None:
        return self._results.of_row(file, key)

    def records(self, file: int, key: str, path: str | None = None) -> list[Record]:
        """The file's own and then those of its items, named as if the file were at `path`."""
        return self._results.of_file(file, key, path)

    def record_of_content(self, sha256: str, key: str) -> Record | None:
        return self._results.of_content(sha256, key)

    def store(self, analysed: list[Analysed], latest: Settings) -> list[int]:
        """The ids of the rows that may now read differently: those analysed, their items and their copies."""
        with self.transaction():
            used = {one.settings.key: one.settings for one in analysed}
            for settings in used.values():
                self._results.store_settings(settings)
            touched = [id for one in analysed for id in self._results.store(one)]
            if latest.key in used:
                self.make_latest(latest)
        return list(dict.fromkeys(touched))

    def make_latest(self, settings: Settings) -> None:
        if self.detail("settings") != settings.key and self.settings(settings.key):
            with self.transaction():
                self.database.set_detail("settings", settings.key)
                self.log("Analysed with", ", ".join(f"{model.name} ({model.sha256[:12]})" for model in settings.used))

    def settings(self, key: str | None = None) -> StoredSettings | None:
        """Those of `key`, or else those of the latest scan."""
        stored = self.database.value("SELECT json FROM settings WHERE key = ?", [key or self.detail("settings")])
        return msgspec.json.decode(stored, type=StoredSettings) if stored else None

    def all_settings(self) -> list[StoredSettings]:
        """Of every scan that left results, oldest first."""
        stored = self.database.column("SELECT json FROM settings ORDER BY rowid")
        return [msgspec.json.decode(json, type=StoredSettings) for json in stored]

    def likenesses(self) -> Iterator[tuple[int, str]]:
        query = "SELECT id, likeness FROM files JOIN likenesses ON file = id WHERE id > ? AND NOT removed ORDER BY id LIMIT ?"
        last = 0
        while part := self.database.rows(query, [last, _LIKENESSES_AT_ONCE]):
            yield from part
            last = part[-1][0]

    def set_likenesses(self, likenesses: dict[int, str]) -> None:
        with self.transaction():
            self.database.each("REPLACE INTO likenesses VALUES (?, ?)", likenesses.items())

    def set_integrity(self, row: Row, integrity: Integrity, signature: str | None = None) -> None:
        with self.transaction():
            self._results.set_integrity(row.outer or row.id, integrity, signature)

    def repoint(self, row: Row, path: str, signature: str | None) -> None:
        """At a file that has the row's hash."""
        with self.transaction():
            self.database.rows(
                "UPDATE files SET path = :path, signature = :signature, integrity = 'ok' WHERE id = :id OR outer_file = :id",
                {"id": row.id, "path": stored_path(path), "signature": signature},
            )
            self.log("Relinked", f"{row.path} to {path}")

    def log(self, action: str, detail: str = "") -> None:
        self._log.add(action, detail)

    def log_entries(self) -> Iterator[LogEntry]:
        return iter(self._log.entries())

    def log_head(self) -> str:
        """The last entry's hash. Whoever keeps it can later show that the log up to here is unchanged."""
        return self._log.head

    def log_fault(self) -> str | None:
        return self._log.fault()

    def _make_ready(self, accept_loss: bool) -> None:
        name = displayable(self.path)
        if (version := self.database.version) > FORMAT_VERSION:
            raise Problem(f"{name} has case format {version}, from a newer GANscope. Upgrade to open it.")
        incomplete = self.database.lacks_its_wal()
        if incomplete and not accept_loss:
            raise Incomplete(
                f"The case {name} is incomplete: its latest work is in {displayable(self.path.name)}-wal, which was not "
                "copied with it. Put that file beside it, or go on without it with `ganscope case recover`."
            )
        if version < FORMAT_VERSION:
            migrate(self.database)
        if incomplete:
            with self.database.adjustment():
                self.database.set_detail("awaits_wal", "")
                self.database.set_detail("incomplete", _LOSS)
                self.log("Opened an incomplete case", _LOSS)
        follow_move(self.database, self._log)
