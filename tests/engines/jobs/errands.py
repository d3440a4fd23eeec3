"""What the tests have other processes do."""

import os
import signal
import sys
import threading
import time
from pathlib import Path

from ganscope.engines.jobs.progress import Progress
from ganscope.engines.problems import Problem
from ganscope.engines.spare_cores import side_by_side


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def refuse():
    raise Problem("No.")


def chatter():
    print("noise", flush=True)
    return sys.stdin.read()


def search_path():
    return sys.path


def hold(marker):
    Path(marker).write_text(str(os.getpid()))
    time.sleep(600)


def count_to(total):
    for done in range(total):
        yield Progress("Counting", done, total)
    return total


def variable(name):
    yield Progress("Looking", 0, 1)
    return os.environ.get(name)


def write_for_ever(path):
    try:
        path.touch()
        yield Progress("Writing", 0, 1)
        time.sleep(600)
    finally:
        path.unlink()


def threads_used(settings):
    def linger(_):
        time.sleep(0.05)
        return threading.get_ident()

    return len(set(side_by_side(linger, range(6))))
