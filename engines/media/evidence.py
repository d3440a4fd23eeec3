"""Opening an evidence file: read only, once, and only if it is a regular file."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.decoding.formats import HEAD_BYTES, identify
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem, Unsupported

MAX_IMAGE_BYTES = 1 << 30
_READ_AT_ONCE = 16 << 20


@contextmanager
def open_evidence(path: str | Path) -> Iterator[BinaryIO]:
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unsupported("This is a pipe, socket, device or folder, not a regular file.")
        if status.st_size == 0:
            raise Problem("The file is empty.")
        with Path(path).open("rb") as file:
            yield file
    except FileNotFoundError:
        raise Problem("The file does not exist: it was moved or deleted, or is a broken link.") from None
    except OSError as error:
        raise Problem(f"The file cannot be read: {error.strerror or error}.") from error


def read_image_bytes(file: BinaryIO) -> bytes:
    size = file.seek(0, os.SEEK_END)
    if size > _READ_AT_ONCE:
        # A disk image is skipped like any foreign file, and without being read.
        file.seek(0)
        identify(file.read(HEAD_BYTES))
    if size > MAX_IMAGE_BYTES:
        raise Problem(f"The file is over the limit of {MAX_IMAGE_BYTES >> 30} GiB for an image.")
    file.seek(0)
    return file.read(size)


def load_picture(path: str | Path) -> Picture:
    with open_evidence(path) as file:
        return decode_image(read_image_bytes(file)).picture


def hash_open_file(file: BinaryIO) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()


def hash_file(path: str | Path) -> str:
    with open_evidence(path) as file:
        return hash_open_file(file)
