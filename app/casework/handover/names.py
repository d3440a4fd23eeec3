"""Names for an archive's members that unpack unharmed on Linux, macOS and Windows."""

import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path

from ganscope.engines.files import displayable

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_MOST_BYTES = 240
_MOST_SUFFIX = 12


def portable_name(name: str) -> str:
    """The name itself wherever every system allows it."""
    name = displayable(name)
    if len(name.encode()) > _MOST_BYTES:
        suffix = Path(name).suffix[:_MOST_SUFFIX]
        name = name.encode()[: _MOST_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
    name = _FORBIDDEN.sub("_", name) or "_"
    return f"_{name[1:]}" if _DEVICE.match(name) else name


def is_portable(member: str) -> bool:
    """Such a member can lead nowhere but into the folder that it is unpacked in."""
    return all(
        part and part == displayable(part) and not (_FORBIDDEN.search(part) or _DEVICE.match(part))
        for part in member.split("/")
    )


def portable_members(paths: Iterable[str]) -> dict[str, str]:
    """A member for each absolute path, in the same tree less the folders that all share."""
    parts = {path: Path(path).parts for path in paths}
    levels = zip(*(own[:-1] for own in parts.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    members: dict[tuple[tuple[str, ...], bool], str] = {}
    taken: set[str] = set()
    for own in parts.values():
        folder = ""
        for end in range(shared + 1, len(own) + 1):
            # A case may know one path both as a file and, from another time, as a folder.
            place = own[:end], end == len(own)
            if place not in members:
                members[place] = _free_member(folder, portable_name(own[end - 1]), taken)
            folder = f"{members[place]}/"
    return {path: members[own, True] for path, own in parts.items()}


def _free_member(folder: str, name: str, taken: set[str]) -> str:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122
    numbers = count(2)
    member = folder + name
    # macOS and Windows take names that differ in letter case or in how an accent is spelt for one.
    while (folded := unicodedata.normalize("NFC", member).casefold()) in taken:
        member = f"{folder}{stem} ({next(numbers)}){suffix}"
    taken.add(folded)
    return member
