"""Where a case's files are: how a path is stored, what the system says of it, and following a case that moved."""

import ntpath
import os
import posixpath
import stat
import sys
from pathlib import Path

from ganscope.app.casework.database import Database
from ganscope.app.casework.log import Log
from ganscope.app.casework.rows import Integrity
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.outputs import identity
from ganscope.engines.problems import Problem

# FAT, exFAT and some network drives count no finer than this, and keep no change time that can be relied on.
_COARSE_NANOSECONDS = 10_000_000
_SAMPLED = 5


def absolute(path: str | os.PathLike[str]) -> str:
    """Links stay as the analyst gave them, except before a `..`, which leads out of the place that the link leads to."""
    path = os.fspath(path)
    parts = Path(path).parts if os.pardir in path else ()
    if os.pardir in parts:
        last = max(position for position, part in enumerate(parts) if part == os.pardir)
        path = os.path.join(os.path.realpath(Path(*parts[: last + 1])), *parts[last + 1 :])  # noqa: PTH118
    return os.path.abspath(path)  # noqa: PTH100


def stored_path(path: str | os.PathLike[str]) -> bytes:
    return os.fsencode(absolute(path))


def file_signature(path: str) -> str | None:
    """Changes whenever the content can have: unlike the modification time, the change time cannot be set back."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    # On Windows, `st_ctime` is the time of creation.
    if sys.platform == "win32" or status.st_ctime_ns % _COARSE_NANOSECONDS == 0:
        return str(status.st_size)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def signed_size(signature: str | None) -> int:
    return int(signature.partition(" ")[0]) if signature else 0


def proves_untouched(present: str | None, stored: str | None) -> bool:
    """A size alone proves nothing."""
    return present is not None and " " in present and present == stored


def obstacle(path: str) -> Integrity | None:
    """What the system alone can tell of a file that once had content."""
    try:
        status = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return "missing"
    except OSError:
        return "unreadable"
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return "changed"
    return None if os.access(path, os.R_OK) else "unreadable"


def hash_or_none(path: str) -> str | None:
    try:
        return hash_file(path)
    except Problem:
        return None


def follow_move(database: Database, log: Log) -> None:
    """If the case is in another folder than it was, point it at the evidence that came along."""
    before, here = remembered_folder(database), absolute(database.path.parent)
    if before == here or identity(before) == identity(here):
        return
    before = before or _likely_folder(database, here)
    moves = _moves(database, before, here) if before else {}
    if not (moves or database.writable):
        return
    with database.adjustment():
        database.each(
            "UPDATE files SET path = :path WHERE id = :id OR outer_file = :id",
            [{"id": id, "path": os.fsencode(path)} for id, path in moves.items()],
        )
        remember_folder(database, here)
        if moves and database.writable:
            log.add("Followed the evidence", f"{len(moves):,} files moved with the case from {before} to {here}")


def remember_folder(database: Database, folder: str) -> None:
    # In hexadecimal, since a path need not be text.
    database.set_detail("folder", os.fsencode(folder).hex())


def remembered_folder(database: Database) -> str:
    return os.fsdecode(bytes.fromhex(database.detail("folder")))


def _likely_folder(database: Database, here: str) -> str:
    """Format 1 did not note its folder. It shows where a lost file turns up, by hash, under the present one."""
    for stored, sha256 in database.rows("SELECT path, sha256 FROM files WHERE sha256 NOT NULL LIMIT ?", [_SAMPLED]):
        path = Path(os.fsdecode(stored))
        if obstacle(str(path)) == "missing":
            for folder in path.parents:
                if hash_or_none(str(here / path.relative_to(folder))) == sha256:
                    return str(folder)
    return ""


def _moves(database: Database, before: str, here: str) -> dict[int, str]:
    """The new path of each file that lies in the same place relative to the case."""
    flavour = posixpath if before.startswith("/") else ntpath
    moved, copied, hashes = {}, {}, {}
    for id, stored, sha256, signature in database.rows(
        "SELECT id, path, sha256, signature FROM files WHERE outer_file IS NULL"
    ):
        old = os.fsdecode(stored)
        if flavour.splitdrive(old)[0] != flavour.splitdrive(before)[0]:
            continue
        new = os.path.normpath(os.sep.join([here, *flavour.relpath(old, before).split(flavour.sep)]))  # noqa: PTH118
        present = file_signature(new)
        if new == old or present is None:
            continue
        if file_signature(old) is None:
            moved[id] = new
        elif signature is None or signed_size(present) == signed_size(signature):
            copied[id] = new
            hashes[new] = sha256
    # Where the originals remain, a folder of other files with the same names must not take their place.
    sample = [path for path, sha256 in hashes.items() if sha256][:_SAMPLED]
    return moved | copied if sample and all(hash_or_none(path) == hashes[path] for path in sample) else moved
