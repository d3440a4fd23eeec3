"""The two modes, and how they follow the case and the selection."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QStackedWidget, QToolButton, QWidget

from ganscope.app.casework.rows import EARLIER_MARKS, Row
from ganscope.app.gui.kit.controls import Segments, tool, without_mnemonics
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import column
from ganscope.app.gui.shell.review_bar import ReviewBar
from ganscope.app.gui.shell.together import Together
from ganscope.app.gui.shell.toolbar import build_file_menu, build_toolbar
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.triage.film_strip import FilmStrip
from ganscope.app.gui.triage.page import TriagePage
from ganscope.app.gui.views.inspector import Inspector
from ganscope.engines.problems import Problem

_NARROW = 1200
_BEST_COPY = "The case has a copy of this picture that holds more evidence. Go to it (B)"


class Workspace(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._undo = session, actions["Undo"]
        self.triage = TriagePage(session.miniatures, session.shown_seconds)
        selection = self.triage.selection
        self.film_strip = FilmStrip(selection, self.triage.tiles)
        self.inspector = Inspector(session, self.film_strip, partial(selection.neighbour, 1))
        self.inspector.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.inspector.setFocusProxy(self.film_strip)
        self.together = Together(session, self.triage)
        self.best_copy = tool("Best copy", _BEST_COPY, self.together.go_to_best_copy, icon("star"))
        self.inspector.image.tools.insertWidget(0, self.best_copy)
        self.review = ReviewBar(session, self._rows_of)
        self.modes = Segments()
        self.modes.add("triage", "Triage", "Many files at once (I or Esc)", icon("view-grid"))
        self.modes.add("inspect", "Inspect", "One file (I or Enter)", icon("image-search"))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.triage)
        self._pages.addWidget(self.inspector)
        self.file_menu = build_file_menu(actions, self)
        toolbar = build_toolbar(actions, self.modes, self.triage.filters.search)
        column(toolbar, self._pages, self.review, parent=self, grow=self._pages, gap=0)
        self._connect()
        self.show_mode("triage")

    @property
    def inspecting(self) -> bool:
        return self.modes.value == "inspect"

    @property
    def targets(self) -> list[Row]:
        """What a mark applies to: in Inspect only the file on show, whatever else is selected."""
        current = self.triage.selection.current
        return [current] if self.inspecting and current else self.triage.selection.rows

    def show_mode(self, mode: str) -> None:
        self.modes.show_value(mode)
        self._pages.setCurrentWidget(self.inspector if self.inspecting else self.triage)
        self._follow_selection()
        self.focus_files()

    def inspect(self) -> Inspector:
        if not self.inspecting:
            self.show_mode("inspect")
        return self.inspector

    def switch_mode(self) -> None:
        self.show_mode("triage" if self.inspecting else "inspect")

    def go_back(self) -> None:
        """One step outwards: from a text field to the files, from a part to its file, from Inspect to Triage."""
        if isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit):
            self.focus_files()
        elif self.inspecting and self.inspector.focus.narrowed:
            self.inspector.focus.widen()
        else:
            self.show_mode("triage")

    def focus_files(self) -> None:
        if self.inspecting:
            self.film_strip.setFocus()
        else:
            self.triage.focus_current()
        self.review.save()

    def search(self) -> None:
        self.triage.filters.search.setFocus()
        self.triage.filters.search.selectAll()

    def zoom(self, factor: float) -> None:
        if self.inspecting:
            self.inspector.image.canvas.zoom(factor)
        else:
            self.triage.tile_size.setValue(round(self.triage.tile_size.value() * factor**0.3))

    def mark_and_go_on(self, finding: Any) -> None:
        self.review.set_finding(finding)
        self.triage.selection.step(1)

    def undo(self) -> None:
        self.review.save()
        self._session.undo()

    def shut_down(self) -> None:
        self.triage.shut_down()
        self.inspector.shut_down()

    def resizeEvent(self, _: QResizeEvent) -> None:
        """In a narrow window, buttons keep their icons and tips, and give up their words."""
        narrow, styles = self.width() < _NARROW, Qt.ToolButtonStyle
        for widget in self.findChildren(QToolButton):
            if widget.text() and not widget.icon().isNull() and not isinstance(widget.parent(), Segments):
                widget.setToolButtonStyle(styles.ToolButtonIconOnly if narrow else styles.ToolButtonTextBesideIcon)
        self.triage.filters.shorten(narrow)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._pages.geometry().contains(event.pos()):
            self.file_menu.popup(event.globalPos())

    def _connect(self) -> None:
        session, triage = self._session, self.triage
        self.modes.clicked.connect(self.show_mode)
        self.review.left.connect(self.focus_files)
        triage.activated.connect(self.inspect)
        triage.selection.changed.connect(self._follow_selection)
        triage.filters.search.returnPressed.connect(lambda: self.show_mode("triage"))
        self.together.lookalikes_shown.connect(lambda: self.show_mode("triage"))
        self.together.grouped.connect(self._follow_selection)
        session.reloaded.connect(self._reset)
        session.changed.connect(self._update)
        session.removed.connect(triage.remove_rows)
        session.marked.connect(self._show_marks)
        session.opened.connect(triage.selection.select)
        session.restored.connect(triage.rearrange)
        session.scan_ended.connect(triage.rearrange)

    def _rows_of(self, ids: list[int]) -> list[Row]:
        rows = self.triage.files.rows
        return [rows[id] for id in ids if id in rows]

    def _reset(self, rows: list[Row], same_case: bool) -> None:
        self.triage.replace_rows(rows, same_case)
        self._show_marks()

    def _update(self, rows: list[Row]) -> None:
        self.triage.update_rows(rows)
        current = self.triage.selection.current
        if self.inspecting and current and any(row.id == current.id for row in rows):
            self.inspector.show_row(current)

    def _show_marks(self) -> None:
        case = self._session.case
        tags = case.marks.all_tags() if case else []
        self.review.offer_tags(tags)
        self.review.show_marks()
        earlier = any(row.finding in EARLIER_MARKS for row in self.triage.files.rows.values())
        self.triage.filters.offer_marks(tags, earlier)
        step = case.marks.next_undo if case else None
        self._undo.setText(f"&Undo: {without_mnemonics(step)}" if step else "&Undo")
        self._undo.setEnabled(step is not None)

    def _follow_selection(self) -> None:
        selection = self.triage.selection
        try:
            self.review.show_rows(self.targets)
        except Problem as problem:
            # Moving on would leave the unsaved text under another file.
            self._session.failed.emit(str(problem))
            if selection.current and selection.current.id not in self.review.ids:
                QTimer.singleShot(0, self, partial(selection.select, self.review.ids[0]))
            return
        current = selection.current
        if current:
            self._session.hurry(current)
        # Triage shows no file's evidence, so it decodes none.
        shown = current if self.inspecting else None
        if shown != self.inspector.row:
            self.inspector.show_row(shown)
        self.best_copy.setVisible(bool(current and self.triage.files.copies.better_than(current)))
