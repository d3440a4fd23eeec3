"""The one process that uses a device. It scores what many workers send, in batches across their files."""

import os
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Listener, wait
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from cachetools import LRUCache

from ganscope.engines.jobs.channel import Channel
from ganscope.engines.jobs.shared import Inbox
from ganscope.engines.problems import Problem, explain, is_out_of_memory
from ganscope.engines.settings import Settings

if TYPE_CHECKING:
    from ganscope.engines.examiner import Scorer

# Given the device that was asked for, what makes its scorers; None where `auto` finds only the CPU.
OpenDevice = Callable[[str], "Callable[[Settings], Scorer] | None"]
_LOOK_FOR_WORKERS_SECONDS = 0.02


class Address(NamedTuple):
    place: str
    key: bytes


class GaveUp(NamedTuple):
    """The owner's last message. `cause` is said in each record that the CPU makes instead."""

    cause: str


class _Caller(NamedTuple):
    settings: Settings
    inbox: Inbox


class _Request(NamedTuple):
    connection: Connection
    settings: Settings
    engine: str
    inputs: list[Any]


def open_gpu(name: str) -> "Callable[[Settings], Scorer] | None":
    from ganscope.engines.devices import choose_device
    from ganscope.engines.examiner import LocalScorer

    kind = choose_device(name).type
    return None if kind == "cpu" else lambda settings: LocalScorer(settings, kind)


def own(parent: Channel, open_device: OpenDevice, name: str, largest_batch: int) -> None:
    """Tells the parent its `Address`, or None if there is no device, and serves until it is stopped or gives up."""
    try:
        if load := open_device(name):
            _Owner(load, largest_batch).serve(parent)
        else:
            parent.send(None)
    except Problem:
        raise
    except Exception as error:
        cause = "the GPU ran out of memory" if is_out_of_memory(error) else f"the GPU failed: {explain(error)}"
        parent.send(GaveUp(cause.splitlines()[0]))


class _Owner:
    """Only the thread that calls `serve` touches the device, as MPS demands."""

    def __init__(self, load: "Callable[[Settings], Scorer]", largest_batch: int) -> None:
        self._load, self._largest_batch = load, largest_batch
        # The window alternates between two settings; older ones only hold memory.
        self._scorers: LRUCache[str, Scorer] = LRUCache(2)
        self._callers: dict[Connection, _Caller] = {}
        self._requests: list[_Request] = []

    def serve(self, parent: Channel) -> None:
        key = os.urandom(32)
        # A name in Linux's abstract namespace leaves no file behind.
        listener = Listener(f"\0ganscope-{uuid.uuid4()}" if sys.platform == "linux" else None, backlog=256, authkey=key)
        place = os.fsdecode(cast("str | bytes", listener.address))
        threading.Thread(target=self._welcome, args=[listener], daemon=True).start()
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
        parent.send(Address(place, key))
        while True:
            # Nothing is held back to fill a batch: requests pile up by themselves while the device is busy.
            for connection in wait(list(self._callers), 0 if self._requests else _LOOK_FOR_WORKERS_SECONDS):
                self._hear(cast("Connection", connection))
            if self._requests:
                self._answer_oldest()

    def _welcome(self, listener: Listener) -> None:
        while True:
            # A worker may be killed at any point. One that is turned away reports the owner lost.
            with suppress(Exception), ExitStack() as on_failure:
                connection = on_failure.enter_context(listener.accept())
                settings, outbox = connection.recv()
                caller = _Caller(settings, Inbox(outbox))
                connection.send("welcome")
                self._callers[connection] = caller
                on_failure.pop_all()

    def _hear(self, connection: Connection) -> None:
        settings, inbox = self._callers[connection]
        try:
            engine, parcel = connection.recv()
        except (EOFError, OSError):
            del self._callers[connection]
            connection.close()
            inbox.close()
        else:
            self._requests.append(_Request(connection, settings, engine, inbox.unpack(parcel)))

    def _answer_oldest(self) -> None:
        _, settings, engine, _ = self._requests[0]
        alike, others = [], []
        for request in self._requests:
            if (request.settings.key, request.engine) == (settings.key, engine):
                alike.append(request)
            else:
                others.append(request)
        self._requests = others
        if settings.key not in self._scorers:
            self._scorers[settings.key] = self._load(settings)
        scorer = self._scorers[settings.key]
        findings = iter(self._score(scorer, engine, [inputs for request in alike for inputs in request.inputs]))
        for request in alike:
            own_findings = [next(findings) for _ in request.inputs]
            with suppress(OSError):
                request.connection.send((scorer.device, own_findings))

    def _score(self, scorer: "Scorer", engine: str, inputs: list[Any]) -> list[Any]:
        findings: list[Any] = []
        while batch := inputs[len(findings) : len(findings) + self._largest_batch]:
            try:
                findings += scorer.score(engine, batch)
            except Exception as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
                self._largest_batch = len(batch) // 2
        return findings


def _end_with(parent: Channel) -> None:
    with suppress(EOFError, OSError):
        parent.receive()
    os._exit(0)
