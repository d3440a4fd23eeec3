"""What every kind of container gives, and the limits that all of them share."""

import hashlib
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Literal, NamedTuple

from ganscope.engines.files import printable
from ganscope.engines.media.decode import Decoded
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem, is_out_of_memory

MAX_NESTING = 4
MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 4 << 30
MAX_MEMBER_BYTES = 512 << 20
_LONGEST_NAME = 1000
# Python's ZIP reader inflates all of the LZMA that it is asked to read, so it is asked for little at a time.
HEAD_BYTES = 8 << 10


class Stream(NamedTuple):
    """One of the video streams of the container itself."""

    number: int


class Page(NamedTuple):
    """Pixels that are stored as no file of their own. `gaps` says what is missing from them."""

    picture: Picture
    gaps: Sequence[str] = ()
    icc_profile: bytes | None = None

    @classmethod
    def of(cls, decoded: Decoded) -> "Page":
        return cls(decoded.picture, decoded.gaps, decoded.info.get("icc_profile"))

    @property
    def sha256(self) -> str:
        """That of the pixels saved as a binary PPM, which other tools can check."""
        digest = hashlib.sha256(b"P6\n%d %d\n255\n" % self.picture.image.size)
        digest.update(self.picture.image.tobytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Member:
    """`size` is 0 where the container declares none."""

    name: str
    size: int
    open: Callable[[], IO[bytes] | Page | Stream]


@dataclass(frozen=True)
class Contents:
    """`gaps` says what no member covers. `sample` gives the numbers of the members to judge, if not all are."""

    kind: Literal["archive", "document", "pages", "streams"]
    members: list[Member]
    gaps: list[str] = field(default_factory=list)
    sample: Callable[[], list[int]] | None = None

    @property
    def is_one_work(self) -> bool:
        """Whether the file is itself a picture or a video, which shows as its first member."""
        return self.kind in ("pages", "streams")

    def by_name(self) -> dict[str, Member]:
        """Each member, in order, under a name that no other has and that no path function would shorten."""
        named: dict[str, Member] = {}
        repeats: dict[str, int] = {}
        for member in self.members:
            name = first_choice = _safe_name(member.name)
            while name in named:
                repeats[first_choice] = repeats.get(first_choice, 1) + 1
                name = f"{first_choice} ({repeats[first_choice]})"
            named[name] = member
        return named


def _safe_name(name: str) -> str:
    valid = printable(name[-_LONGEST_NAME:].replace("\\", "/")).replace("\0", "%00")
    steps = ("%2E%2E" if step == ".." else step for step in valid.split("/"))
    return re.sub("!(?=/|$)", "%21", "/".join(step for step in steps if step not in ("", "."))) or "unnamed"


class Budget:
    """What is left for one file, with everything nested in it. Sizes are charged as declared, before any is unpacked."""

    def __init__(self) -> None:
        self._members, self._bytes = MAX_MEMBERS, MAX_UNPACKED_BYTES

    def charge(self, members: int, size: int = 0) -> None:
        if members > self._members:
            raise too_many_members()
        if size > self._bytes:
            raise Problem(f"The file is over the limit of {MAX_UNPACKED_BYTES >> 30} GiB unpacked.")
        self._members -= members
        self._bytes -= size


def too_many_members() -> Problem:
    return Problem(f"The file is over the limit of {MAX_MEMBERS:,} members, pages or frames.")


def encrypted(what: str) -> Problem:
    return Problem(f"The {what} is encrypted, so the pictures in it cannot be read.")


def unpack(member: Member, wanted: Callable[[bytes], bool] = bool) -> io.BytesIO | Page | Stream | None:
    """None for a file whose first bytes are not `wanted`. No more is read than was declared."""
    if member.size > MAX_MEMBER_BYTES:
        raise Problem(f"The member is over the limit of {MAX_MEMBER_BYTES >> 20} MiB unpacked.")
    with unpacking("member"):
        source = member.open()
        if isinstance(source, Page | Stream):
            return source
        piece = source.read(HEAD_BYTES)
        if not wanted(piece):
            return None
        file = io.BytesIO()
        while piece:
            file.write(piece)
            if file.tell() > (member.size or MAX_MEMBER_BYTES):
                raise Problem("The member holds more than it declares, or than the limit allows.")
            piece = source.read(HEAD_BYTES)
    file.seek(0)
    return file


@contextmanager
def unpacking(what: str) -> Iterator[None]:
    """The libraries raise nearly every built-in type on damaged data."""
    try:
        yield
    except Problem:
        raise
    except Exception as error:
        if is_out_of_memory(error):
            raise
        cause = str(error).strip(" .") or type(error).__name__
        raise Problem(f"The {what} is truncated, damaged or of a variant that cannot be read: {cause}.") from error
