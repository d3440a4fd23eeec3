"""Where the product keeps its own files, and how it writes any file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def user_folder(name: str) -> Path:
    return Path(os.environ.get("GANSCOPE_HOME") or platformdirs.user_data_dir("ganscope", appauthor=False)) / name


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write, and move it onto `target` only once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(target: Path, content: bytes) -> None:
    with replacing(target) as partial:
        partial.write_bytes(content)


def printable(path: str | os.PathLike[str]) -> str:
    """The path as valid Unicode: a byte that is not UTF-8 becomes a `\\xNN` escape."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
