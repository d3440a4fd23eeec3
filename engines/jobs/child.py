"""The one way to start a process.

multiprocessing cannot serve: its processes begin with the current folder on their path, where evidence may lie, and then
import the caller's `__main__` again.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NoReturn

from PIL import Image

from ganscope.engines.jobs.channel import Channel, portable
from ganscope.engines.jobs.current_folder import PACKAGE_FOLDER, import_torch_elsewhere, safe_environment
from ganscope.engines.media.decoding.reader import MAX_PIXELS
from ganscope.engines.problems import SystemFailure

# Takes the channel to the parent, and then the arguments that the parent gave.
Main = Callable[..., object]
# OpenMP's threads otherwise spin while they wait, and train 30 times slower if another program wants the cores.
_THREADS_THAT_SLEEP = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "1000"}
_GRACE_SECONDS = 1.2
# The parent's own copy of the package is taken, whatever else is installed. Its folder then goes last, and hides nothing.
_FIRST_LINES = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path.insert(0, sys.argv.pop())
import ganscope
sys.path.append(sys.path.pop(0))
from ganscope.engines.jobs.child import begin
begin()
"""


class Crashed(SystemFailure):
    def __str__(self) -> str:
        return "A worker process ended without an answer. It may have run out of memory."


class Hung(SystemFailure):
    def __str__(self) -> str:
        return "A worker process gave no answer in time, and was stopped."


class Child:
    """A running process, as its parent sees it. A message that is an exception is raised."""

    def __init__(self, channel: Channel, end: Callable[[], object]) -> None:
        self._channel, self._end = channel, end
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # Only a thread can wait on a pipe with a time limit on every system.
        self._listener = threading.Thread(target=self._listen, name="listener", daemon=True)
        self._listener.start()

    @property
    def alive(self) -> bool:
        return self._listener.is_alive()

    @property
    def has_message(self) -> bool:
        return not self._messages.empty()

    def send(self, message: object) -> None:
        if not self.alive:
            raise Crashed
        try:
            self._channel.send(message)
        except OSError:
            raise Crashed from None

    def receive(self, seconds: float | None = None) -> Any:
        # Seconds are counted one by one, so that those spent suspended, as by Ctrl-Z, are not held against the process.
        for waited in count():
            if seconds is not None and waited >= seconds:
                break
            try:
                message = self._messages.get(timeout=1)
            except queue.Empty:
                continue
            if isinstance(message, BaseException):
                raise message
            return message
        raise Hung

    def stop(self) -> None:
        self._end()
        self._listener.join(_GRACE_SECONDS)
        if not self.alive:
            self._channel.close()

    def _listen(self) -> None:
        while True:
            try:
                self._messages.put(self._channel.receive())
            except (EOFError, OSError):
                self._messages.put(Crashed())
                return
            except Exception as unreadable:
                self._messages.put(unreadable)


def claim_process() -> None:
    """Set up a process that is ours, which that of the Python API's caller is not."""
    # For the helpers that libraries start, such as multiprocessing's resource tracker.
    os.environ.update(safe_environment())
    for name, value in _THREADS_THAT_SLEEP.items():
        os.environ.setdefault(name, value)
    import_torch_elsewhere()
    # Pillow warns of every oddity in a damaged file.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    # It refuses twice this, and its own figure would turn away a phone's photo of 200 megapixels.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2


def spawn(
    main: Main, *arguments: object, environment: Mapping[str, str] | None = None, pass_fds: tuple[int, ...] = ()
) -> Child:
    """Run `main` in a new interpreter. `environment` holds defaults, which the user's own variables override."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _FIRST_LINES, str(PACKAGE_FOLDER.parent)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**(environment or {}), **os.environ, **safe_environment()},
        pass_fds=pass_fds,
    )
    assert process.stdin and process.stdout

    def end() -> None:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        process.kill()
        process.wait()

    child = Child(Channel(process.stdout, process.stdin), end)
    child.send((main, arguments))
    return child


def begin() -> NoReturn:
    """The new interpreter's side of `spawn`."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # What a library prints or reads must touch neither the messages nor the command's results.
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123 - on Windows it is no path
        os.dup2(nothing.fileno(), 0)
        os.dup2(2 if sys.stderr else nothing.fileno(), 1)
    claim_process()
    live(channel)


def live(channel: Channel) -> NoReturn:
    """Do what the first message says, and end the process."""
    try:
        main, arguments = channel.receive()
        main(channel, *arguments)
    except Exception as error:
        channel.send(portable(error))
    finally:
        # The parent waits, and unloading torch in good order takes a second.
        os._exit(0)


def leave_in_order_when_stopped() -> None:
    """From now on, being stopped runs this process's `finally` clauses."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
