"""The guard on every file that the user names as an output."""

import mmap
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from ganscope.engines.files import displayable, replacing
from ganscope.engines.media.walk import walk
from ganscope.engines.problems import Problem

Kind = Literal["case", "model", "report", "evaluation", "saved view", "hand-over archive", "picture"]
Inputs = Iterable[str | Path]
# A saved view carries this as its PNG text `Software`, and a hand-over archive as its ZIP comment.
VIEW_SOFTWARE = "GANscope view"
ARCHIVE_COMMENT = b"GANscope hand-over"

_END_BYTES = 1 << 16
# How each kind begins. A "picture" has no mark, so none is ever replaced.
_BEGINNINGS: list[tuple[Kind, bytes]] = [
    ("case", rb"SQLite format 3\0.{52}GANS"),
    ("model", rb'.{8}\{"__metadata__":\{("checksum":"\w+",)?"ganscope":'),
    ("report", rb"<!doctype html>.{0,1000}<title>GANscope report"),
    ("report", rb'(\xef\xbb\xbf)?"path","sha256",[^\n]*"review",[^\n]*"case_id",'),
    ("report", rb'\{"case_id":.*"software":"GANscope '),
    ("evaluation", rb"<!doctype html>.{0,1000}<title>GANscope evaluation"),
    ("evaluation", rb'\{"data":".*"models":\[.*"conditions":\['),
    ("saved view", rb"\x89PNG.{0,1000}tEXtSoftware\0" + VIEW_SOFTWARE.encode()),
]
_FOLDER_MARK = "made-by-ganscope"


def guard_output(target: Path, kind: Kind, inputs: Inputs = ()) -> None:
    """Raise unless `target` is free, or is an earlier output of this kind that is none of the `inputs`.

    An input is a file, present or not, or a folder, which stands for the files that it now holds.
    """
    taken = os.path.lexists(target)
    if _is_among(target, inputs) if taken else _is_awaited(target, inputs):
        raise Problem(
            f"{displayable(target)} is evidence or another input, and is never overwritten. Choose another name."
        )
    if taken and kind_of(target) != kind:
        raise Problem(
            f"{displayable(target)} exists and is not a GANscope {kind}, so it is never overwritten. Choose another name."
        )


@contextmanager
def writing_output(target: Path, kind: Kind, inputs: Inputs = ()) -> Iterator[Path]:
    """Guard `target`, yield a path to write, and move that onto it once whole."""
    guard_output(target, kind, inputs)
    with replacing(target.resolve()) as partial:
        yield partial
        # Writing can take minutes, in which a file may have taken the name.
        guard_output(target, kind)


def claim_folder(folder: Path) -> None:
    """Make a working folder that may later be deleted whole, or raise if the name is the user's own."""
    mark = folder / _FOLDER_MARK
    if folder.is_symlink() or (folder.exists() and not mark.is_file()):
        raise Problem(
            f"{displayable(folder)} exists and is not a GANscope working folder. Move it, or choose another name."
        )
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()


def kind_of(path: Path) -> Kind | None:
    """Which of our outputs a file is, by its content alone."""
    if not (path.is_file() and path.stat().st_size):
        return None
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        head, tail = content[:_END_BYTES], content[-_END_BYTES:]
        if head.startswith(b"PK") and tail.endswith(ARCHIVE_COMMENT):
            return "hand-over archive"
        if head.startswith(b"%PDF"):
            # Signing or annotating a report appends a revision, and makes it the user's own document.
            revised = re.search(rb"/Prev \d+(?!\d| 0 R)", tail)
            if revised or content.find(b"/Creator (GANscope") < 0:
                return None
            return "evaluation" if content.find(b"/Title (GANscope evaluation") >= 0 else "report"
    return next((kind for kind, beginning in _BEGINNINGS if re.match(beginning, head, re.DOTALL)), None)


def identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """Equal for all names of one file: through links, hard links, mounts and letter case."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 100,000 names takes longer than the call
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_among(target: Path, inputs: Inputs) -> bool:
    wanted = identity(target)
    return wanted is not None and any(identity(entry.path) == wanted for entry in walk(inputs))


def _is_awaited(target: Path, inputs: Inputs) -> bool:
    """Whether the free name is that of an input which is absent for now, such as evidence on a drive that is unplugged."""
    namesakes = (path for path in map(str, inputs) if path.endswith(target.name))
    return any(os.path.realpath(path) == os.path.realpath(target) for path in namesakes)
