"""The open case, the models in use and the scan that joins them."""

import uuid
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from ganscope.app.casework.case import SUFFIX, Case, StoredSettings
from ganscope.app.casework.rows import Review, Row
from ganscope.app.gui.jobs import Background
from ganscope.app.gui.preferences import remember_case, remembered
from ganscope.app.gui.welcome import SAMPLES
from ganscope.app.scanning.dispatch import PATIENCE_SECONDS
from ganscope.app.scanning.pools import LocalPool
from ganscope.app.scanning.triage import Status, Triage
from ganscope.engines.files import user_folder
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings

_MOST_ROWS_A_POLL = 2000


def unnamed_cases() -> list[Path]:
    """Work that was never given a name and that no window has open, newest first."""
    return [path for path in sorted(user_folder("unnamed").glob(f"*{SUFFIX}"), reverse=True) if _lock(path)]


def discard_case(path: Path) -> None:
    for end in ("", "-wal", "-shm"):
        Path(f"{path}{end}").unlink(missing_ok=True)


class Session(QObject):
    reloaded = Signal(object)
    changed = Signal(object)
    opened = Signal(object)
    status_changed = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.case: Case | None = None
        self.settings = Settings.current(
            remembered("engines", ",".join(ENGINES)).split(","), device=remembered("device", "auto")
        )
        # Set while the results on show are not those of the models in use. Nothing is analysed meanwhile.
        self.earlier: StoredSettings | None = None
        self.status = Status()
        self._triage: Triage | None = None
        self._lock: QLockFile | None = None
        self._pool = LocalPool(default_jobs(), yield_to_window=True)
        self._starter = Background(self)
        self._starter.failed.connect(self.failed)
        self._starter.run("warm up", self._warm_up, lambda _: None)
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def unnamed(self) -> bool:
        return self.case is not None and self.case.path.parent == user_folder("unnamed").absolute()

    @property
    def shown_key(self) -> str:
        return self.earlier.key if self.earlier else self.settings.key

    @property
    def triage(self) -> Triage:
        if self._triage is None:
            raise Problem("Open an image, a folder or a case first.")
        return self._triage

    def require_case(self) -> Case:
        if self.case is None:
            raise Problem("Open an image, a folder or a case first.")
        return self.case

    def add(self, paths: list[str]) -> None:
        if self.case is None:
            name = f"{datetime.now():%Y-%m-%d %H.%M.%S} {uuid.uuid4().hex[:6]}{SUFFIX}"
            case = Case(user_folder("unnamed") / name, create=True)
            case.set_details(examiner=remembered("examiner"))
            self._adopt(case)
        self._current_triage().add(paths)

    def open_case(self, path: Path) -> None:
        case, before = Case(path), (self.settings, self.earlier)
        try:
            if stored := case.settings():
                self.settings = Settings.current(stored.engines, device=self.settings.device)
            self.earlier = self._unless_current(stored)
            self._adopt(case)
        except Problem:
            self.settings, self.earlier = before
            case.close()
            raise

    def save_as(self, path: Path) -> None:
        case, was_unnamed, was_active = self.require_case(), self.unnamed, self.status.active and not self.status.paused
        case.refuse_evidence(path)
        self.triage.stop()
        try:
            case.copy_to(path)
        except (Problem, OSError):
            self.reload()
            raise
        self._adopt(Case(path))
        if was_unnamed:
            discard_case(case.path)
        if was_active:
            self.analyse_waiting()

    def close_case(self) -> None:
        self._release()
        self.earlier = None
        self.reloaded.emit([])

    def use(self, engines: Iterable[str] | None = None, device: str | None = None) -> None:
        """Take up the models now chosen. Results of other models stay in the case, for `show_results`."""
        before, self.settings = (
            self.settings,
            Settings.current(engines or self.settings.engines, device=device or self.settings.device),
        )
        if self.case and self.settings != before:
            self.show_results(self.earlier)
        self.status_changed.emit(self.status)

    def reload(self) -> None:
        self._start(self._rows(self.require_case()))

    def show_results(self, settings: StoredSettings | None) -> None:
        """Those of one scan, or with None those of the models in use."""
        self.earlier = self._unless_current(settings)
        self.reload()

    def analyse_waiting(self, retry_failed: bool = False) -> None:
        self._current_triage().resume(retry_failed)

    def hurry(self, row: Row) -> None:
        if not (row.complete or self.earlier):
            self.triage.hurry(row)

    def record(self, row: Row) -> Record | None:
        key = self.settings.quick.key if row.preliminary else self.shown_key
        return self.require_case().record(row.id, key)

    def set_review(self, rows: list[Row], review: Review) -> None:
        self.require_case().set_review(rows, review)
        self.refresh(rows)

    def set_note(self, row: Row, note: str) -> None:
        self.require_case().set_note(row, note)
        self.refresh([row])

    def refresh(self, rows: list[Row] | None = None) -> None:
        self.changed.emit(self._rows(self.require_case(), [row.id for row in rows] if rows else None))

    def close(self) -> None:
        self._timer.stop()
        self._starter.close()
        self._release()
        self._pool.close()

    def _warm_up(self) -> None:
        """A face makes a worker load everything that it may need."""
        for _ in range(self._pool.size):
            self._pool.submit(self.settings, [str(SAMPLES / "astronaut-photo.png")], None, PATIENCE_SECONDS)

    def _rows(self, case: Case, ids: list[int] | None = None) -> list[Row]:
        return case.rows(self.shown_key, "" if self.earlier else self.settings.quick.key, ids)

    def _unless_current(self, settings: StoredSettings | None) -> StoredSettings | None:
        return None if settings and settings.key == self.settings.key else settings

    def _current_triage(self) -> Triage:
        if self.earlier:
            self.show_results(None)
        return self.triage

    def _adopt(self, case: Case) -> None:
        # Reading comes first, so that a damaged case leaves the open one as it is.
        rows = self._rows(case)
        self._release()
        self.case = case
        if self.unnamed:
            self._lock = _lock(case.path)
        else:
            remember_case(str(case.path))
        self._start(rows)

    def _start(self, rows: list[Row]) -> None:
        if self._triage:
            self._triage.stop()
        self._triage = Triage(self.require_case().path, self.settings, self._pool)
        self.reloaded.emit(rows)

    def _release(self) -> None:
        if self._triage:
            self._triage.stop()
        if self.case:
            self.case.close()
        if self._lock:
            self._lock.unlock()
        self.case = self._triage = self._lock = None

    def _poll(self) -> None:
        status = self._triage.status if self._triage else Status()
        ids: list[int] = []
        opened = None
        while self._triage and len(ids) < _MOST_ROWS_A_POLL and not self._triage.events.empty():
            event = self._triage.events.get()
            if isinstance(event, str):
                self.failed.emit(event)
                continue
            ids += event.ids
            opened = event.ids[0] if event.opened and event.ids else opened
        if ids and self.case:
            # Read here and now: a copy made by the scan's thread could predate the analyst's latest mark.
            self.changed.emit(self._rows(self.case, ids))
        if opened:
            self.opened.emit(opened)
        if status != self.status and len(ids) < _MOST_ROWS_A_POLL:
            self.status = status
            self.status_changed.emit(status)


def _lock(case: Path) -> QLockFile | None:
    lock = QLockFile(f"{case}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None
