"""Listing the files under any mix of files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    path: str
    problem: str | None = None


def walk(paths: Iterable[str | Path], follow_links: bool = False) -> Iterator[Entry]:
    """Every file in name order. A folder that is not entered is listed with the cause, so that nothing vanishes.

    In a mounted disk image, a link to a folder can lead to the analyst's own files, which are no evidence.
    """
    visited: set[Path] = set()
    named = dict.fromkeys(os.fspath(path) for path in paths)
    pending = list(reversed(named))
    while pending:
        path = pending.pop()
        if not os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it raises for no path
            yield Entry(path)
        elif (folder := Path(path).resolve()) in visited:
            if Path(path).is_symlink():
                yield Entry(path, "This link loops back to a folder that is already listed.")
        elif Path(path).is_symlink() and not (follow_links or path in named):
            yield Entry(path, "This link to a folder was not followed. To scan what it leads to, add it by itself.")
        else:
            visited.add(folder)
            try:
                with os.scandir(path) as entries:
                    pending += sorted((entry.path for entry in entries), reverse=True)
            except OSError as error:
                yield Entry(path, f"The folder cannot be read: {error.strerror}.")
