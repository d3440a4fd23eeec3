"""A case's log: who did what and when, with each entry bound by its hash to all before it."""

import getpass
import hashlib
import os
import platform
from datetime import datetime

import msgspec
from msgspec import Struct

from ganscope.app.casework.database import Database
from ganscope.engines.files import printable


class LogEntry(Struct, frozen=True):
    time: str
    examiner: str
    account: str
    action: str
    detail: str
    hash: str


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def this_account() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        # In a container, a user often has a number and no name.
        user = str(os.getuid())
    return printable(f"{user}@{platform.node()}")


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def examiner(self) -> str:
        """Nobody, under another account than the one that named the examiner."""
        return self._database.detail("examiner") if self._database.detail("account") == this_account() else ""

    @property
    def head(self) -> str:
        return self._database.detail("log_head")

    def add(self, action: str, detail: str = "") -> None:
        self.append(now(), self.examiner, this_account(), printable(action), printable(detail))

    def append(self, *fields: str) -> None:
        """`fields` are those of a `LogEntry` before its hash."""
        with self._database.transaction():
            link = _link(self.head, *fields)
            self._database.rows("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)", [*fields, link])
            self._database.set_detail("log_head", link)

    def entries(self) -> list[LogEntry]:
        stored = self._database.rows("SELECT time, examiner, account, action, detail, hash FROM log ORDER BY id")
        return [LogEntry(*fields) for fields in stored]

    def fault(self) -> str | None:
        """Where the chain breaks, as a sentence."""
        with self._database.snapshot():
            entries, head = self.entries(), self.head
        link = ""
        for number, entry in enumerate(entries, 1):
            link = _link(link, entry.time, entry.examiner, entry.account, entry.action, entry.detail)
            if link != entry.hash:
                return f"The log was altered: its chain breaks at entry {number:,}."
        return None if link == head else f"The log was altered: entries after number {len(entries):,} are missing."


def _link(previous: str, *fields: str) -> str:
    return hashlib.sha256(msgspec.json.encode([previous, *fields])).hexdigest()
