"""Cases that the analyst has not named yet. They lie in the data folder, locked by the window that has them open."""

import uuid
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from ganscope.app.casework.case import SUFFIX
from ganscope.app.casework.database import companions
from ganscope.engines.files import user_folder


def new_unnamed_path() -> Path:
    return user_folder("unnamed") / f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}{SUFFIX}"


def is_unnamed(path: Path) -> bool:
    return path.parent == user_folder("unnamed").absolute()


def started_at(path: Path) -> str:
    return path.stem[:16].replace(".", ":")


def unnamed_cases() -> list[Path]:
    """Those that no window has open, newest first."""
    return [path for path in sorted(user_folder("unnamed").glob(f"*{SUFFIX}"), reverse=True) if lock_case(path)]


def discard_case(path: Path) -> None:
    for file in (path, *companions(path)):
        file.unlink(missing_ok=True)


def lock_case(path: Path) -> QLockFile | None:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None
