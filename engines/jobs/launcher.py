"""Starting many processes that need the same large modules."""

import importlib
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import NamedTuple

import psutil

from ganscope.engines.jobs.channel import Channel
from ganscope.engines.jobs.child import Child, Crashed, Main, leave_in_order_when_stopped, live, spawn
from ganscope.engines.jobs.current_folder import PACKAGE_FOLDER
from ganscope.engines.problems import SystemFailure, is_out_of_memory

_ENVIRONMENT = {
    # Left alone, glibc returns each picture's memory to the kernel and faults it in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(192 << 20),
    # There is a process for each core already.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# Enough to let the window go first. At 10, any busy program would leave a scan a tenth of its cores.
_NICENESS = 2
# On macOS, forking after the system's libraries have loaded is not safe.
_CAN_FORK = sys.platform == "linux"
_CANNOT_START = "There is not enough memory to start a worker process. Close other programs, or use fewer --jobs."


class Setup(NamedTuple):
    """What each process does first. One that `leaves_the_folder` must be given absolute paths."""

    preload: Sequence[str] = ()
    low_priority: bool = False
    leaves_the_folder: bool = False

    def apply(self) -> None:
        if self.leaves_the_folder:
            os.chdir(PACKAGE_FOLDER)
        for module in self.preload:
            importlib.import_module(module)
        if self.low_priority and sys.platform != "win32":
            os.nice(_NICENESS)


class Launcher:
    """On Linux its processes are forks of one template: they share one copy of torch, and each starts at once."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._template: Child | None = None
        self._one_at_a_time = threading.Lock()
        self._closed = False

    def start(self, main: Main, *arguments: object) -> Child:
        try:
            child = self._fork() if _CAN_FORK else self._spawn()
            child.send((main, arguments))
        except Exception as error:
            # Short of memory, a native library aborts as it loads, or the kernel ends the process.
            if isinstance(error, Crashed) or is_out_of_memory(error):
                raise SystemFailure(_CANNOT_START) from error
            raise
        return child

    def close(self) -> None:
        self._closed = True
        # It may still be loading, for a thread that holds the lock.
        if template := self._template:
            template.stop()
        with self._one_at_a_time:
            self._drop_template()

    def _spawn(self) -> Child:
        child = spawn(_load_and_live, self._setup, environment=_ENVIRONMENT)
        child.receive()
        return child

    def _fork(self) -> Child:
        with self._one_at_a_time:
            if self._template:
                with suppress(Crashed):
                    return self._ask(self._template)
            return self._ask(self._new_template())

    def _ask(self, template: Child) -> Child:
        ours, theirs = _socket_pair()
        with ours, theirs:
            try:
                # Where the template has ended, its last message says why.
                with suppress(OSError):
                    socket.send_fds(self._post, [b"."], [theirs.fileno()])
                process = psutil.Process(template.receive())
            except Exception:
                self._drop_template()
                raise
            return Child(_channel_on(ours.fileno()), lambda: _kill(process))

    def _new_template(self) -> Child:
        if self._closed:
            raise CancelledError
        self._post, theirs = _socket_pair()
        with theirs:
            arguments = self._setup, theirs.fileno()
            self._template = spawn(_be_template, *arguments, environment=_ENVIRONMENT, pass_fds=(theirs.fileno(),))
        return self._template

    def _drop_template(self) -> None:
        if self._template:
            self._template.stop()
            self._post.close()
            self._template = None


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Blocking, whatever default timeout the API's caller has set."""
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(True)
    return pair


def _channel_on(descriptor: int) -> Channel:
    return Channel(os.fdopen(os.dup(descriptor), "rb"), os.fdopen(os.dup(descriptor), "wb"))


def _kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()


def _load_and_live(parent: Channel, setup: Setup) -> None:
    setup.apply()
    parent.send("loaded")
    live(parent)


def _be_template(parent: Channel, setup: Setup, post_descriptor: int) -> None:
    """Fork for each socket that arrives. However the parent ends, its forks end too, even in a decoder that hangs."""
    setup.apply()
    post = socket.socket(fileno=post_descriptor)

    def be_fork(descriptor: int) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        parent.close()
        post.close()
        live(_channel_on(descriptor))

    leave_in_order_when_stopped()
    try:
        while descriptors := socket.recv_fds(post, 1, 1)[1]:
            fork = multiprocessing.get_context("fork").Process(target=be_fork, args=descriptors)
            fork.start()
            os.close(descriptors[0])
            parent.send(fork.pid)
    finally:
        for remaining in multiprocessing.active_children():
            remaining.kill()
            remaining.join()
