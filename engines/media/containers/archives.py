"""ZIP, with the office documents that are ZIPs, and TAR. Members are read into memory, never to a path."""

import bz2
import copy
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO, Any, cast

from ganscope.engines.media.containers.contents import Budget, Contents, Member, encrypted, too_many_members
from ganscope.engines.problems import Problem

_ZIP_INDEX_BYTES = 8 << 20
_TAR_INDEX_BYTES = 32 << 20
_ZIP_ENCRYPTED = 0x1
_OPEN_DOCUMENT_MANIFEST = "META-INF/manifest.xml"
_DOCUMENT_MARKS = ("[Content_Types].xml", _OPEN_DOCUMENT_MANIFEST)
# A document's drawing of its own first page.
_PREVIEWS = ("docProps/thumbnail.", "Thumbnails/thumbnail.")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
_DAMAGED_STREAM = (EOFError, OSError, zlib.error, lzma.LZMAError)


class _Metered:
    """A file of which only so much may be read. The libraries load an index whole, however long it says it is."""

    def __init__(self, file: IO[bytes], allowance: int) -> None:
        self._file = file
        self.allowance: int | None = allowance
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if self.allowance is None:
            return self._file.read(size)
        data = self._file.read(size if 0 <= size <= self.allowance else self.allowance + 1)
        self.allowance -= len(data)
        if self.allowance < 0:
            raise too_many_members()
        return data


def read_zip(file: IO[bytes], budget: Budget) -> Contents:
    metered = _Metered(file, _ZIP_INDEX_BYTES)
    archive = zipfile.ZipFile(cast(IO[bytes], metered))
    metered.allowance = None
    budget.charge(len(archive.infolist()), sum(entry.file_size for entry in archive.infolist()))
    entries = [entry for entry in archive.infolist() if entry.file_size]
    if entries and all(entry.flag_bits & _ZIP_ENCRYPTED for entry in entries):
        raise encrypted("archive")
    marks = {entry.filename: entry for entry in entries if entry.filename in _DOCUMENT_MARKS}
    if manifest := marks.get(_OPEN_DOCUMENT_MANIFEST):
        with _open_zipped(archive, manifest) as listed:
            if b"encryption-data" in listed.read(8 << 10):
                raise encrypted("document")
    if marks:
        entries = [entry for entry in entries if not entry.filename.startswith(_PREVIEWS)]
    members = [Member(entry.filename, entry.file_size, partial(_open_zipped, archive, entry)) for entry in entries]
    return Contents("document" if marks else "archive", members)


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ZIP_ENCRYPTED:
        raise encrypted("member")
    if entry.compress_type != zipfile.ZIP_BZIP2:
        return archive.open(entry)
    # zipfile puts no bound on what bzip2 gives back, and a kilobyte of it can hold gigabytes.
    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    return cast(IO[bytes], bz2.open(archive.open(packed)))


def is_compressed(head: bytes) -> bool:
    return head[:3] in _DECOMPRESSORS


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def read_tar(file: IO[bytes], budget: Budget) -> Contents | None:
    """None for a compressed file that is no TAR."""
    head = file.read(512)
    file.seek(0)
    if not is_tar(head):
        file = _DECOMPRESSORS[head[:3]](file)
        try:
            if not is_tar(file.read(512)):
                return None
        except _DAMAGED_STREAM:
            return None
        file.seek(0)
    metered = _Metered(file, _TAR_INDEX_BYTES)
    archive = tarfile.TarFile(fileobj=cast(IO[bytes], metered), ignore_zeros=True)
    members, gaps = [], []
    try:
        for entry in archive:
            if entry.size < 0:
                raise Problem("The archive is damaged: a member has a negative size.")
            budget.charge(1, entry.size)
            if entry.isreg() and entry.size:
                members.append(Member(entry.name, entry.size, partial(_open_tarred, archive, entry)))
    except (tarfile.ReadError, *_DAMAGED_STREAM):
        gaps.append("The archive is cut short or damaged, so members may be missing.")
    metered.allowance = None
    return Contents("archive", members, gaps)


def _open_tarred(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    return archive.extractfile(entry) or io.BytesIO()
