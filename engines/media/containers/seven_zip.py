"""7z archives, whose members are usually compressed as one run."""

import io
from functools import partial
from typing import IO, BinaryIO, cast

import py7zr
from py7zr.io import BytesIOFactory

from ganscope.engines.media.containers.contents import MAX_MEMBER_BYTES, Budget, Contents, Member, encrypted

_READ_AHEAD_BYTES = 128 << 20


def read_7z(file: IO[bytes], budget: Budget) -> Contents:
    try:
        archive = py7zr.SevenZipFile(cast(BinaryIO, file))
    except py7zr.PasswordRequired:
        raise encrypted("archive") from None
    if archive.needs_password():
        raise encrypted("archive")
    budget.charge(len(archive.files), sum(entry.uncompressed for entry in archive.files))
    unpacker = _Unpacker(archive)
    members = []
    for number, entry in enumerate(archive.files):
        if entry.uncompressed and not entry.is_symlink:
            members.append(Member(entry.filename, entry.uncompressed, partial(unpacker.open, number)))
        # py7zr addresses members by name, and stops at one that repeats or leads out of the folder.
        entry.file_properties()["filename"] = str(number)
    return Contents("archive", members)


class _Unpacker:
    """Reaching a member costs as much as all before it, so those that follow it are kept from the same pass."""

    def __init__(self, archive: py7zr.SevenZipFile) -> None:
        self._archive = archive
        self._sizes: list[int] = [entry.uncompressed for entry in archive.files]
        self._unpacked = BytesIOFactory(MAX_MEMBER_BYTES)
        self._failure: tuple[int, Exception] | None = None

    def open(self, number: int) -> IO[bytes]:
        if self._failure and number >= self._failure[0]:
            raise self._failure[1]
        if str(number) not in self._unpacked.products:
            self._unpack_from(number)
            return self.open(number)
        product = self._unpacked.products[str(number)]
        product.seek(0)
        return io.BytesIO(product.read())

    def _unpack_from(self, first: int) -> None:
        wanted, room = [str(first)], _READ_AHEAD_BYTES - self._sizes[first]
        for number in range(first + 1, len(self._sizes)):
            room -= self._sizes[number]
            if room < 0:
                break
            wanted.append(str(number))
        self._unpacked = BytesIOFactory(MAX_MEMBER_BYTES)
        self._archive.reset()
        try:
            self._archive.extract(targets=wanted, factory=self._unpacked)
        except Exception as error:  # The members before the damage are sound.
            self._failure = (max(map(int, self._unpacked.products), default=first), error)
        else:
            if str(first) not in self._unpacked.products:
                raise EOFError("the member has no data")
