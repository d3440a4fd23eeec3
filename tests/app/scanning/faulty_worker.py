"""A worker whose decoder crashes or hangs on files named so."""

import os
import signal
import time

from ganscope.app.scanning.worker import analyse_files


def analyse_or_fail(settings, paths, case):
    for name in map(os.path.basename, paths):
        if "crash" in name:
            os.kill(os.getpid(), signal.SIGSEGV)
        if "hang" in name:
            time.sleep(600)
    return analyse_files(settings, paths, case)
