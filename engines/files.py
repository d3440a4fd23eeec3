"""Where the product keeps its own files, how it writes any file, and how it spells names and other text."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

# Halves of a UTF-16 pair, which a Windows name may hold. The range left out stands for bytes that are not UTF-8.
_UNPAIRED = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
# Controls, line separators, overrides of the writing direction, and characters that only hide.
# Joiners and direction marks stay, since Persian, Hebrew and emoji are spelt with them.
_DECEPTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb\ufffe\uffff]")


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


def printable(text: str | os.PathLike[str]) -> str:
    """A path or an argument as valid Unicode, for storing: a byte that is not UTF-8 becomes a `\\xNN` escape."""
    paired = _UNPAIRED.sub(_spelt_out, os.fspath(text))
    return paired.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def displayable(text: str | os.PathLike[str], keep_lines: bool = False) -> str:
    """Users' text for a terminal, label or page: what would move the cursor, reverse the text or hide is spelt out."""
    if keep_lines:
        return "\n".join(displayable(line.expandtabs(4)) for line in re.split(r"\r?\n", os.fspath(text)))
    return _DECEPTIVE.sub(_spelt_out, printable(text))


def _spelt_out(match: re.Match[str]) -> str:
    character = match[0]
    # Above ASCII, `\xNN` is kept for bytes that are not UTF-8.
    return repr(character)[1:-1] if character.isascii() else f"\\u{ord(character):04x}"
