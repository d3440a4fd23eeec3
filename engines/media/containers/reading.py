"""Reading one item again by its path. The containers on the way stay listed, so that the next item is quick to reach."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, cast

from cachetools import LRUCache

from ganscope.engines.media.containers.contents import Budget, Member, Page, Stream, unpack
from ganscope.engines.media.containers.opening import open_contents
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import hash_open_file, open_evidence, read_image_bytes
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.problems import Problem
from ganscope.engines.regions.items import INSIDE

# A file with the number of the stream that is meant, if one is, or bare pixels.
Source = tuple[BinaryIO, int | None] | Page


class Changed(Problem):
    def __str__(self) -> str:
        return "The file has changed since it was read."


class _Borrowed(io.RawIOBase):
    """Stands for a file that is open only during each reading, since an open one could not be moved or unmounted."""

    file: BinaryIO

    def readinto(self, buffer: Any) -> int:
        return cast(io.BufferedReader, self.file).readinto(buffer)

    def read(self, size: int = -1) -> bytes:
        return self.file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _Level:
    """A container, and the one inside it that was last entered."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self._entered: tuple[str, _Level] | None = None

    @cached_property
    def sha256(self) -> str:
        position = self.file.tell()
        sha256 = hash_open_file(self.file)
        self.file.seek(position)
        return sha256

    @cached_property
    def _members(self) -> dict[str, Member]:
        contents = open_contents(self.file, Budget())
        return contents.by_name() if contents else {}

    def read(self, name: str) -> io.BytesIO | Page | Stream:
        content = unpack(self._members[name]) if name in self._members else None
        if content is None:
            raise Problem("The file holds no such item.")
        return content

    def enter(self, name: str) -> "_Level":
        if self._entered is None or self._entered[0] != name:
            self._entered = None
            file = self.read(name)
            if not isinstance(file, io.BytesIO):
                raise Problem("The file holds no such item.")
            self._entered = (name, _Level(file))
        return self._entered[1]


class _Outermost(_Level):
    def __init__(self) -> None:
        self._borrowed, self._position = _Borrowed(), 0
        super().__init__(cast(BinaryIO, self._borrowed))

    @contextmanager
    def reading(self, file: BinaryIO) -> Iterator[None]:
        self._borrowed.file = file
        file.seek(self._position)
        try:
            yield
        finally:
            self._position = file.tell()


_recent: LRUCache[tuple[object, ...], _Outermost] = LRUCache(2)
# The libraries' objects, and PDFium as a whole, are for one thread at a time.
_lock = threading.Lock()


@contextmanager
def open_item(
    path: str, member: str = "", *, file_sha256: str | None = None, parent_sha256: str | None = None
) -> Iterator[Source]:
    """The item `member`, such as `!/a.pdf!/page 1 picture 1`, of the file at `path`, or without one that file.

    Nothing is unpacked from an outermost file or a direct parent that lacks the hash given for it.
    """
    with open_evidence(path) as file:
        yield _find(path, file, member, file_sha256, parent_sha256) if member else (file, None)


def _find(path: str, file: BinaryIO, member: str, file_sha256: str | None, parent_sha256: str | None) -> Source:
    *containers, name = member.split(INSIDE)[1:]
    with _lock:
        outermost = _recent.setdefault(state_of(path), _Outermost())
        with outermost.reading(file):
            level: _Level = outermost
            _check(level, file_sha256)
            for container in containers:
                level = level.enter(container)
            _check(level, parent_sha256)
            content = level.read(name)
    if isinstance(content, Stream):
        return io.BytesIO(level.file.getvalue()) if isinstance(level.file, io.BytesIO) else file, content.number
    return content if isinstance(content, Page) else (content, None)


def state_of(path: str) -> tuple[object, ...]:
    status = Path(path).stat()
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _check(level: _Level, sha256: str | None) -> None:
    if sha256 and level.sha256 != sha256:
        raise Changed


def source_hash(source: Source) -> str:
    """Of a file's bytes, a page's pixels or a stream's packets."""
    if isinstance(source, Page):
        return source.sha256
    file, stream = source
    if stream is None or not (container := video_container(file)):
        return hash_open_file(file)
    with open_video(file, container, stream) as video:
        return video.sha256()


def page_of(source: Source, seconds: float | None = None) -> Page:
    """A picture's first page, or a video's frame at that time."""
    if isinstance(source, Page):
        return source
    file, stream = source
    if container := video_container(file):
        with open_video(file, container, stream or 0) as video:
            return Page(video.frame_at(seconds or 0))
    return Page.of(decode_image(read_image_bytes(file)))


def split_path(path: str) -> tuple[str, str]:
    """The file on disk and the item in it. A folder's name may end in `!` too, but no file has anything under it."""
    steps = path.split(INSIDE)
    files = (INSIDE.join(steps[:count]) for count in range(1, len(steps)))
    file = next((one for one in files if os.path.isfile(one)), path)  # noqa: PTH113 - it raises for no path
    return file, path.removeprefix(file)
