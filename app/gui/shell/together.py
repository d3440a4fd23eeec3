"""What belongs together: the groups of copies, and the files most like one."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ganscope.app.casework.groups.find import Group, find_groups, more_like
from ganscope.app.casework.rows import Row
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.triage.arrangement import Copies, Lookalikes
from ganscope.app.gui.triage.page import TriagePage
from ganscope.engines.problems import Problem

# Beyond this, grouping takes seconds, so it waits until it is asked for.
_MOST_GROUPED_UNASKED = 5000


class Together(QObject):
    lookalikes_shown = Signal()
    grouped = Signal()

    def __init__(self, session: Session, triage: TriagePage) -> None:
        super().__init__(triage)
        self._session, self._triage = session, triage
        self.current = False
        self._soon = QTimer(self, singleShot=True, interval=200)
        self._soon.timeout.connect(self._group)
        for signal in (session.reloaded, session.scan_ended, session.removed, session.restored):
            signal.connect(self._outdate)
        triage.grouping_chosen.connect(self._group)

    def show_more_like(self) -> None:
        row = self._triage.selection.current
        if not (row and row.judged and row.width):
            raise Problem("Select an analysed picture first.")
        self._triage.show_busy("Looking for similar pictures…")
        work = partial(more_like, rows=list(self._triage.files.rows.values()), row=row)
        self._session.reader.run("like", self._session.require_case().path, work, partial(self._show_like, row))

    def go_to_best_copy(self) -> None:
        row = self._triage.selection.current
        best = self._triage.files.copies.better_than(row) if row else None
        if best is None:
            raise Problem("The case holds no better copy of this picture.")
        self._triage.selection.select(best)

    def _outdate(self) -> None:
        self.current = False
        self._soon.start()

    def _group(self) -> None:
        files, case = self._triage.files, self._session.case
        wanted = len(files.rows) <= _MOST_GROUPED_UNASKED or files.arrangement.grouping == "similar"
        if case and wanted and not self.current:
            work = partial(find_groups, rows=list(files.rows.values()), key=self._session.shown_key)
            self._triage.show_busy("Looking for copies…" if files.arrangement.grouping == "similar" else "")
            self._session.reader.run("groups", case.path, work, self._show_groups)

    def _show_groups(self, groups: list[Group]) -> None:
        self.current = not self._soon.isActive()
        self._triage.show_busy("")
        self._triage.show_copies(Copies(groups))
        self.grouped.emit()

    def _show_like(self, row: Row, ids: list[int]) -> None:
        self._triage.show_busy("")
        self._triage.show_like(Lookalikes(row.name, (row.id, *ids)))
        self.lookalikes_shown.emit()
