"""Calling functions in worker processes, so that a crash or a hang costs one call and no more."""

import atexit
import os
import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any

from ganscope.engines.jobs.channel import Channel, portable
from ganscope.engines.jobs.child import Child, Crashed, Hung
from ganscope.engines.jobs.launcher import Launcher, Setup
from ganscope.engines.jobs.progress import Answer


class Workers:
    """Up to `size` processes, each started when it is first needed. Any thread may use them."""

    def __init__(self, size: int, setup: Setup | None = None) -> None:
        self.size = size
        self.launcher = Launcher(setup or Setup())
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._running = 0
        self._idle: list[Child] = []
        self._living: set[Child] = set()
        self._closed = False
        self._process = os.getpid()
        # Later in the exit the threads that serve the workers are frozen, and closing would wait for them.
        atexit.register(self.close)

    @property
    def turns(self) -> int:
        """How many are under way or waiting."""
        return self._running + len(self._waiting)

    def submit(
        self, function: Callable[..., Answer], *arguments: object, seconds: float | None = None
    ) -> Future[Answer]:
        """The future raises what the function raised, or `Crashed`, or `Hung` once it has run for `seconds`."""
        return self.in_turn(partial(self.call, function, *arguments, seconds=seconds))

    def in_turn(self, calling: Callable[[], Answer], urgent: bool = False) -> Future[Answer]:
        """Once a worker is free, run `calling` on a thread, from which it may `call`."""
        future: Future[Answer] = Future()
        with self._lock:
            if urgent:
                self._waiting.appendleft((future, calling))
            else:
                self._waiting.append((future, calling))
        self._start_turns()
        return future

    def call(self, function: Callable[..., Answer], *arguments: object, seconds: float | None = None) -> Answer:
        worker = self._take_worker()
        try:
            worker.send((function, arguments))
            succeeded, answer = worker.receive(seconds)
        except Exception as error:
            self._dismiss(worker)
            if self._closed and isinstance(error, Crashed | Hung):
                raise CancelledError from None
            raise
        with self._lock:
            self._idle.append(worker)
        if succeeded:
            return answer
        raise answer

    def resize(self, size: int) -> None:
        self.size = size
        self._start_turns()

    def close(self) -> None:
        """Ends the workers at once, busy or not. In a fork of this process they are not ours to end."""
        if os.getpid() != self._process:
            return
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
            living, waiting = list(self._living), list(self._waiting)
            self._waiting.clear()
        for future, _ in waiting:
            future.cancel()
            future.set_running_or_notify_cancel()
        for worker in living:
            self._dismiss(worker)
        self.launcher.close()

    def _start_turns(self) -> None:
        with self._lock:
            while self._waiting and self._running < self.size:
                threading.Thread(target=self._take_turn, args=self._waiting[0], name="turn", daemon=True).start()
                self._waiting.popleft()
                self._running += 1

    def _take_turn(self, future: Future[Answer], calling: Callable[[], Answer]) -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(calling())
        except BaseException as error:
            future.set_exception(error)
        finally:
            with self._lock:
                self._running -= 1
            self._start_turns()

    def _take_worker(self) -> Child:
        """The one that was used last, since its models are loaded."""
        while not self._closed:
            with self._lock:
                worker = self._idle.pop() if self._idle else None
            if worker is None:
                worker = self.launcher.start(_serve)
                with self._lock:
                    self._living.add(worker)
            if worker.alive and not self._closed:
                return worker
            self._dismiss(worker)
        raise CancelledError

    def _dismiss(self, worker: Child) -> None:
        with self._lock:
            self._living.discard(worker)
        worker.stop()


def _serve(parent: Channel) -> None:
    # A context of its own would cost each worker most of a gigabyte of the GPU's memory.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    while True:
        function, arguments = parent.receive()
        try:
            parent.send((True, function(*arguments)))
        except BaseException as error:
            answer = portable(error)
            answer.add_note(f"In a worker:\n{traceback.format_exc()}")
            parent.send((False, answer))
