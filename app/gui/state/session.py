"""The open case, the models in use and the scan that joins them."""

import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ganscope.app.casework.case import SUFFIX, Case
from ganscope.app.casework.marks import Marks
from ganscope.app.casework.results import StoredSettings
from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.preferences import remember_case, remembered
from ganscope.app.gui.state.mapping import map_picture
from ganscope.app.gui.state.reader import CaseReader
from ganscope.app.gui.state.unnamed import discard_case, is_unnamed, lock_case, new_unnamed_path
from ganscope.app.scanning.miniatures import Miniatures
from ganscope.app.scanning.pools import PATIENCE_SECONDS, LocalPool
from ganscope.app.scanning.status import Status
from ganscope.app.scanning.triage import Triage
from ganscope.engines.finding import AreaMap
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.problems import Problem
from ganscope.engines.record import Box, Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings

_MOST_ROWS_A_POLL = 2000
_NO_CASE = "Open an image, a folder or a case first."


class Session(QObject):
    # All rows, and whether they are of the case that was on show.
    reloaded = Signal(object, bool)
    changed = Signal(object)
    removed = Signal(object)
    restored = Signal()
    marked = Signal()
    opened = Signal(int)
    status_changed = Signal(object)
    scan_ended = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.case: Case | None = None
        self.showing_samples = False
        # Remembering those that are off lets an engine that is added later run.
        switched_off = remembered("engines_off").split(",")
        self.settings = Settings.current(
            [name for name in ENGINES if name not in switched_off] or None, device=remembered("device", "auto")
        )
        # Set while the results on show are not those of the models in use. Nothing is analysed meanwhile.
        self.earlier: StoredSettings | None = None
        self.status = Status()
        self.miniatures = Miniatures()
        self.reader = CaseReader(self)
        self.reader.background.failed.connect(self.failed)
        self._scan: Triage | None = None
        self._held = ExitStack()
        self._pool = LocalPool(default_jobs(), yield_to_window=True)
        self._pool.warm_up(self.settings)
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def unnamed(self) -> bool:
        return self.case is not None and is_unnamed(self.case.path)

    @property
    def writable(self) -> bool:
        return self.case is not None and self.case.writable

    @property
    def shown_key(self) -> str:
        return self.earlier.key if self.earlier else self.settings.key

    @property
    def scan(self) -> Triage:
        if self._scan is None:
            raise Problem("This case is read-only. Save it elsewhere to work on it." if self.case else _NO_CASE)
        return self._scan

    def require_case(self) -> Case:
        if self.case is None:
            raise Problem(_NO_CASE)
        return self.case

    def protected_paths(self) -> list[str]:
        """What no file that the window writes may replace."""
        return self.case.protected_paths() if self.case else []

    def add(self, paths: list[str]) -> None:
        if self.case is None or self.showing_samples:
            self._begin(new_unnamed_path())
        self._current_scan().add(paths)

    def show_samples(self, paths: list[str]) -> None:
        """In a case of their own that is thrown away, so that they never become exhibits."""
        folder = tempfile.TemporaryDirectory(prefix="ganscope-")
        self._begin(Path(folder.name) / f"Samples{SUFFIX}", samples=True)
        self._held.callback(folder.cleanup)
        self.scan.add(paths)

    def open_case(self, path: Path, accept_loss: bool = False) -> None:
        case, before = Case(path, accept_loss=accept_loss), (self.settings, self.earlier)
        try:
            if stored := case.settings():
                known = [name for name in stored.engines if name in ENGINES]
                its_own = Settings.current(known or None, device=self.settings.device)
                # Only to go on with its scan. Another release's choice would leave out the engines that are newer.
                self.settings = its_own if its_own.key == stored.key else self.settings
            self.earlier = self._unless_current(stored)
            self._adopt(case)
        except Problem:
            self.settings, self.earlier = before
            case.close()
            raise

    def save_as(self, path: Path) -> None:
        case, was_unnamed, was_active = self.require_case(), self.unnamed, self.status.active and not self.status.paused
        self._stop_scan()
        try:
            case.copy_to(path)
        except (Problem, OSError):
            self.reload()
            raise
        else:
            self._adopt(Case(path), same_case=True)
            if was_unnamed:
                discard_case(case.path)
        finally:
            if was_active:
                self.analyse_waiting()

    def close_case(self) -> None:
        self._release()
        self.earlier = None
        self.reloaded.emit([], False)

    def use(self, engines: Iterable[str] | None = None, device: str | None = None) -> None:
        """Take up the models now chosen. Results of other models stay in the case, for `show_results`."""
        before = self.settings
        self.settings = Settings.current(engines or before.engines, device=device or before.device)
        if self.case and self.settings != before:
            self.show_results(self.earlier)
        self.status_changed.emit(self.status)

    def reload(self) -> None:
        self._start(self._rows(self.require_case()), same_case=True)

    def show_results(self, settings: StoredSettings | None) -> None:
        """Those of one scan, or with None those of the models in use."""
        self.earlier = self._unless_current(settings)
        self.reload()

    def analyse_waiting(self, retry_failed: bool = False) -> None:
        self._current_scan().resume(retry_failed)

    def hurry(self, row: Row) -> None:
        if self._scan and not (row.complete or self.earlier):
            self._scan.hurry(row)

    def record(self, row: Row) -> Record | None:
        key = self.settings.quick.key if row.preliminary else self.shown_key
        return self.require_case().record(row.id, key)

    def shown_seconds(self, row: Row) -> float | None:
        record = self.record(row) if self.case else None
        return record.shown_seconds if record else None

    def judge_area(self, row: Row, box: Box, seconds: float | None) -> Future[Record]:
        return self._pool.judge_region(self.settings, row.path, row.sha256 or "", box, seconds)

    def map_of(self, row: Row, seconds: float | None) -> Future[AreaMap]:
        return self._pool.submit(map_picture, self.settings, row, seconds, seconds=PATIENCE_SECONDS, urgent=True)

    def mark(self, change: Callable[[Marks], list[int]]) -> None:
        """`change` gives the ids of the rows that it changed."""
        if ids := change(self.require_case().marks):
            self.refresh(ids)
            self.marked.emit()

    def undo(self) -> None:
        self.mark(lambda marks: undone.ids if (undone := marks.undo()) else [])
        self.restored.emit()

    def refresh(self, ids: list[int] | None = None) -> None:
        rows = self._rows(self.require_case(), ids)
        if gone := list(set(ids or ()) - {row.id for row in rows}):
            if self._scan:
                self._scan.forget(gone)
            self.removed.emit(gone)
        self.changed.emit(rows)

    def close(self) -> None:
        self._timer.stop()
        self._stop_scan()
        # A worker that is killed while it reads the case would leave it in WAL mode.
        self._pool.close()
        self._release()
        self.reader.background.close()

    def _rows(self, case: Case, ids: list[int] | None = None) -> list[Row]:
        return case.rows(self.shown_key, "" if self.earlier else self.settings.quick.key, ids)

    def _unless_current(self, settings: StoredSettings | None) -> StoredSettings | None:
        return None if settings and settings.key == self.settings.key else settings

    def _current_scan(self) -> Triage:
        if self._scan and self.earlier:
            self.show_results(None)
        return self.scan

    def _begin(self, path: Path, samples: bool = False) -> None:
        case = Case(path, create=True)
        case.set_details(examiner=remembered("examiner"))
        self.earlier = None
        self._adopt(case, samples=samples)

    def _adopt(self, case: Case, same_case: bool = False, samples: bool = False) -> None:
        # Reading comes first, so that a damaged case leaves the open one as it is.
        rows = self._rows(case)
        self._release()
        self.case, self.showing_samples = case, samples
        if self.unnamed and (lock := lock_case(case.path)):
            self._held.callback(lock.unlock)
        elif not (self.unnamed or samples):
            remember_case(str(case.path))
        self._start(rows, same_case)

    def _start(self, rows: list[Row], same_case: bool) -> None:
        self._stop_scan()
        case = self.require_case()
        self._scan = Triage(case.path, self.settings, self._pool, self.miniatures) if case.writable else None
        self.reloaded.emit(rows, same_case)

    def _stop_scan(self) -> None:
        self.reader.stop()
        if self._scan:
            self._scan.stop()
        self._scan = None

    def _release(self) -> None:
        # The last connection to close is the one that takes the case out of WAL mode.
        self._stop_scan()
        if self.case:
            self.case.close()
        self._held.close()
        self.case, self.showing_samples = None, False

    def _poll(self) -> None:
        status = self._scan.status if self._scan else Status()
        ids: list[int] = []
        opened = None
        while self._scan and len(ids) < _MOST_ROWS_A_POLL and not self._scan.events.empty():
            event = self._scan.events.get()
            if isinstance(event, str):
                self.failed.emit(event)
                continue
            ids += event.ids
            if event.opened and event.ids:
                opened = event.ids[0]
        if ids:
            # Read here and now: a copy made by the scan's thread could predate the analyst's latest mark.
            self.refresh(ids)
        if opened:
            self.opened.emit(opened)
        if len(ids) < _MOST_ROWS_A_POLL:
            was_busy = self.status.active or bool(ids)
            if status != self.status:
                self.status = status
                self.status_changed.emit(status)
            if was_busy and not status.active:
                self.scan_ended.emit()
