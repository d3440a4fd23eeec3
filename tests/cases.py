"""Cases filled with made-up results, for tests of the case itself, which need no engine."""

import multiprocessing
import os
import tempfile
from functools import cache, wraps
from pathlib import Path

from ganscope.app.casework.integrity import admit, begin_adding
from ganscope.app.casework.places import file_signature, hash_or_none
from ganscope.app.casework.results import Analysed
from ganscope.engines.files import printable
from ganscope.engines.media.walk import walk
from ganscope.engines.record import EngineResult, Parent, Record
from ganscope.engines.settings import Settings

_NOBODY = 65534


@cache
def case_settings():
    return Settings.current(["spectrum"], device="cpu")


def make_files(folder, names=("a.png", "b.png", "c.png")):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"content of " + os.fsencode(name))
    return folder


def result_of(path, **changes):
    sha256 = hash_or_none(path)
    if sha256 is None:
        return Record(path=printable(path), status="error", error="It cannot be read.")
    made_up = {"verdict": "inconclusive", "score": 0.5, "engines": [EngineResult("toy", 0.25, "")], "device": "CPU"}
    return Record(path=printable(path), sha256=sha256, **made_up | changes)


def item_of(parent, name, sha256):
    return Record(
        path=f"{parent.path}!/{name}", sha256=sha256, parent=Parent(parent.path, parent.sha256), verdict="inconclusive"
    )


def store(case, row, record, items=(), settings=None):
    settings = settings or case_settings()
    return case.store([Analysed(row.id, settings, record, file_signature(row.path), items)], settings)


def fill(case, *places, **changes):
    """What a scan does to a case. A `.zip` holds two items, one of which holds another. Returns all rows."""
    begin_adding(case, places)
    paths = [entry.path for entry in walk(places) if not case.owns(entry.path)]
    for path, row in zip(paths, admit(case, paths, case_settings().key), strict=True):
        if not row.judged:
            own = result_of(path, **changes)
            inner = item_of(own, "in.pdf", "2" * 64)
            items = [item_of(own, "d/x.jpg", "1" * 64), inner, item_of(inner, "page 1", "3" * 64)]
            store(case, row, own, items if path.endswith(".zip") else ())
    return rows_of(case)


def rows_of(case):
    return case.rows(case.detail("settings"))


def actions(case):
    return [entry.action for entry in case.log_entries()]


def forked(function):
    """Started. No case may be open meanwhile, since SQLite's state does not survive a fork."""
    process = multiprocessing.get_context("fork").Process(target=function)
    process.start()
    return process


def without_root(test):
    """Run a test, on a folder of its own, as a user whom permissions bind. It can import nothing new."""

    def as_user():
        if os.getuid() == 0:
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
        with tempfile.TemporaryDirectory() as folder:
            test(Path(folder))

    @wraps(test, assigned=("__name__", "__module__"))
    def run():
        assert case_settings().key
        process = forked(as_user)
        process.join()
        assert process.exitcode == 0

    # Or pytest would take the folder for a fixture.
    del run.__wrapped__
    return run
