"""The blocks that files are built of. Each walk stops quietly where the file is cut short or makes no sense."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from PIL.TiffImagePlugin import ImageFileDirectory_v2

START_OF_SCAN = 0xDA
JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_MOST_BLOCKS = 1_000_000
Tags = dict[int, Any]


class Segment(NamedTuple):
    marker: int
    body: bytes
    end: int


class Chunk(NamedTuple):
    kind: bytes
    body: memoryview
    # With its length, kind and checksum, as far as the file goes.
    stored: memoryview

    @property
    def cut_short(self) -> bool:
        return len(self.stored) < int.from_bytes(self.stored[:4]) + 12

    @property
    def corrupt(self) -> bool:
        return not self.cut_short and zlib.crc32(self.stored[4:-4]) != int.from_bytes(self.stored[-4:])


class Box(NamedTuple):
    kind: bytes
    start: int
    end: int

    def read(self, file: IO[bytes], most: int) -> bytes:
        file.seek(self.start)
        return file.read(min(self.end - self.start, most))


def jpeg_segments(data: bytes, position: int = 2) -> Iterator[Segment]:
    """Up to the next scan's header, with which the coded picture starts."""
    for _ in range(_MOST_BLOCKS):
        found = JPEG_MARKER.search(data, position)
        if not found:
            return
        marker, start = found[0][1], found.end()
        position = start + max(int.from_bytes(data[start : start + 2]), 2)
        yield Segment(marker, data[start + 2 : position], position)
        if marker == START_OF_SCAN:
            return


def png_chunks(data: bytes) -> Iterator[Chunk]:
    view, position = memoryview(data), 8
    for _ in range(_MOST_BLOCKS):
        kind = data[position + 4 : position + 8]
        if len(kind) < 4 or not kind.isalpha():
            return
        end = position + 8 + int.from_bytes(view[position : position + 4])
        yield Chunk(kind, view[position + 8 : end], view[position : end + 4])
        if kind == b"IEND":
            return
        position = end + 4


def riff_chunks(file: IO[bytes]) -> Iterator[Box]:
    """The top level of a WebP or AVI file."""
    position, size = 12, file.seek(0, io.SEEK_END)
    for _ in range(_MOST_BLOCKS):
        if position + 8 > size:
            return
        file.seek(position)
        kind, length = struct.unpack("<4sI", file.read(8))
        yield Box(kind, position + 8, min(position + 8 + length, size))
        position += 8 + length + length % 2


def boxes(file: IO[bytes], within: Box | None = None) -> Iterator[Box]:
    """One level of an MP4, CR3, JPEG 2000 or JPEG XL file."""
    position, end = (within.start, within.end) if within else (0, file.seek(0, io.SEEK_END))
    for _ in range(_MOST_BLOCKS):
        if position + 8 > end:
            return
        file.seek(position)
        length, kind = struct.unpack(">I4s", file.read(8))
        if length == 1:
            length = int.from_bytes(file.read(8))
        start, position = file.tell(), min(position + length, end) if length else end
        if position < start:
            return
        yield Box(kind, start, position)


def tiff_directories(data: bytes) -> Iterator[Tags]:
    """The chain of a TIFF file's pages, or of an EXIF block's picture and thumbnail. A lost one is empty."""
    seen: set[int] = set()
    offset = _empty_directory(data).next
    while offset and offset not in seen:
        seen.add(offset)
        tags, offset = tiff_directory(data, offset)
        yield tags


def tiff_directory(data: bytes, offset: int, group: int | None = None) -> tuple[Tags, int]:
    """The tags at an offset, and the offset of the next directory. A tag of an impossible type or place costs only itself."""
    if not 0 < offset < len(data):
        return {}, 0
    directory, file = _empty_directory(data, group), io.BytesIO(data)
    file.seek(offset)
    directory.load(file)
    tags = {}
    for tag in directory:
        try:
            tags[tag] = directory[tag]
        except (ValueError, TypeError, IndexError, struct.error):
            continue
    return tags, directory.next


def _empty_directory(data: bytes, group: int | None = None) -> ImageFileDirectory_v2:
    if data.startswith((b"II+\0", b"MM\0+")) and len(data) >= 16:
        # Pillow recognises BigTIFF's header in one byte order only, but can be told the other.
        return ImageFileDirectory_v2(b"II+\0" + data[4:16], prefix=data[:2], group=group)
    # Raw files of some makers are TIFF under another version number.
    magic = {b"II": b"II*\0", b"MM": b"MM\0*"}.get(data[:2])
    if magic and len(data) >= 8:
        return ImageFileDirectory_v2(magic + data[4:8], group=group)
    return ImageFileDirectory_v2()
