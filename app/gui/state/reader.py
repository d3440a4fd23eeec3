"""Work that reads much of a case, on a thread and a connection of its own."""

import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject

from ganscope.app.casework.case import Case
from ganscope.app.gui.kit.background import Background
from ganscope.engines.jobs.progress import Progress, Work, finish


class _Abandoned(Exception):
    pass


class CaseReader(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self._abandoning: dict[str, threading.Event] = {}

    def run(self, name: str, path: Path, work: Callable[[Case], Work[Any]], done: Callable[[Any], object]) -> None:
        """It replaces any earlier work of that name."""
        self._abandon(name)
        abandoned = self._abandoning[name] = threading.Event()

        def heed(_: Progress) -> None:
            if abandoned.is_set():
                raise _Abandoned

        def read() -> object:
            with Case(path) as case, closing(work(case)) as steps:
                return finish(steps, heed)

        self.background.run(name, read, done)

    def stop(self) -> None:
        """No connection of its own is open when this returns."""
        for name in list(self._abandoning):
            self._abandon(name)
        self.background.wait()

    def _abandon(self, name: str) -> None:
        self.background.forget(name)
        if name in self._abandoning:
            self._abandoning.pop(name).set()
