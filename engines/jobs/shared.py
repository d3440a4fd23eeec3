"""Handing values to another process without sending their arrays through a pipe."""

import mmap
import os
import pickle
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

# multiprocessing's SharedMemory would start a resource tracker beside each worker, and die by SIGBUS where memory is full.
_FOLDER = "/dev/shm" if sys.platform == "linux" else None
_ALIGNMENT = 64


class Parcel(NamedTuple):
    """A pickle, and where in the shared memory each of its arrays starts and ends."""

    content: bytes
    spans: list[tuple[int, int]]


class Outbox:
    """Holds one parcel's arrays, until the next is packed."""

    def __init__(self) -> None:
        descriptor, self.name = tempfile.mkstemp(prefix="ganscope-", dir=_FOLDER)
        self._file = os.fdopen(descriptor, "wb")

    def pack(self, value: object) -> Parcel:
        arrays: list[pickle.PickleBuffer] = []
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=arrays.append)
        spans, end = [], 0
        for array in arrays:
            start = self._file.seek(end + -end % _ALIGNMENT)
            end = start + self._file.write(array.raw())
            spans.append((start, end))
        self._file.flush()
        return Parcel(content, spans)

    def forget_name(self) -> None:
        """Once the inbox is open. The memory is then freed however the two processes end."""
        # Windows removes no file that is open.
        with suppress(PermissionError):
            Path(self.name).unlink(missing_ok=True)

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
        self.forget_name()


class Inbox:
    def __init__(self, name: str) -> None:
        self._file = Path(name).open("r+b")  # noqa: SIM115 - it lasts as long as the inbox
        self._memory = memoryview(bytearray())

    def unpack(self, parcel: Parcel) -> Any:
        """Its arrays are views, which last until the outbox packs again."""
        if any(end > max(start, len(self._memory)) for start, end in parcel.spans):
            self._memory = memoryview(mmap.mmap(self._file.fileno(), 0))
        return pickle.loads(parcel.content, buffers=[self._memory[start:end] for start, end in parcel.spans])

    def close(self) -> None:
        self._file.close()
