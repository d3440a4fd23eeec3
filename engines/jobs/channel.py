"""Messages between two processes."""

import pickle
from contextlib import suppress
from typing import IO, Any

from ganscope.engines.problems import Problem, explain

_LENGTH_BYTES = 8


class Channel:
    """Pickles over a pair of pipes. Each has its length in front, so that one which cannot be read spoils no other."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: object) -> None:
        content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self._outgoing.write(len(content).to_bytes(_LENGTH_BYTES))
        self._outgoing.write(content)
        self._outgoing.flush()

    def receive(self) -> Any:
        """Raises EOFError once the other process has ended."""
        return pickle.loads(self._read(int.from_bytes(self._read(_LENGTH_BYTES))))

    def close(self) -> None:
        self._incoming.close()
        with suppress(OSError):
            self._outgoing.close()

    def _read(self, size: int) -> bytes:
        content = self._incoming.read(size)
        if len(content) < size:
            raise EOFError
        return content


def portable(error: BaseException) -> BaseException:
    """A library's own exception may not survive pickling, or may make the process that reads it import torch."""
    if isinstance(error, Problem) or type(error).__module__.partition(".")[0] in ("builtins", "ganscope"):
        return error
    return RuntimeError(explain(error))
