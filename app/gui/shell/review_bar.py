"""The analyst's own finding, tags, source and note, for one file or for many."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCompleter, QFrame, QLineEdit, QPlainTextEdit

from ganscope.app.casework.rows import FINDINGS, Row
from ganscope.app.gui.kit.controls import Segments, text_field
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import row, styled
from ganscope.app.gui.kit.text import label
from ganscope.app.gui.shell.keys import FINDING_KEYS
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.triage.badges import FINDING_ICONS
from ganscope.engines.problems import Problem

_LINES_WHILE_WRITING = 4


class NoteBox(QPlainTextEdit):
    """One line high until it is written in."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAcceptDrops(False)
        self.setAccessibleName("Note")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._show_lines(1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._show_lines(_LINES_WHILE_WRITING)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._show_lines(1)
        self.verticalScrollBar().setValue(0)

    def _show_lines(self, lines: int) -> None:
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 12)


class ReviewBar(QFrame):
    """What is typed belongs to the rows that were shown while it was typed, whatever is selected by then."""

    left = Signal()

    def __init__(self, session: Session, rows_of: Callable[[list[int]], list[Row]]) -> None:
        super().__init__()
        styled(self, "bottom-bar")
        self._session, self._rows_of = session, rows_of
        self.ids: list[int] = []
        self._shared_tags: list[str] = []
        self.subject = label(wrap=False)
        self.finding = Segments()
        for name, key in FINDING_KEYS.items():
            self.finding.add(
                name, FINDINGS[name], f"{key}, or Shift+{key} to go on to the next file", icon(FINDING_ICONS[name])
            )
        self.finding.clicked.connect(lambda name: self.set_finding("" if name == self.finding.value else name))
        self.tags, self.source = self._field("Tags", "tag-outline"), self._field("Source", "account-outline")
        self._known_tags = QStringListModel(self)
        self.tags.setCompleter(QCompleter(self._known_tags, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive))
        self.note = NoteBox()
        self._pause = QTimer(self, singleShot=True, interval=1000)
        self._pause.timeout.connect(self._save_note)
        self.note.textChanged.connect(self._pause.start)
        layout = row(self.subject, self.finding, self.tags, self.source, self.note, parent=self)
        for field, share in ((self.tags, 1), (self.source, 1), (self.note, 2)):
            layout.setStretchFactor(field, share)
        layout.setContentsMargins(10, 4, 8, 3)

    def show_rows(self, rows: list[Row]) -> None:
        """Raises, and stays with the earlier rows, if what was typed for them cannot be saved."""
        ids = [one.id for one in rows]
        # A scan sorts the list again and again, which must not end a word that is being typed.
        if ids != self.ids:
            self.save()
            self.ids = ids
        self.show_marks()

    def show_marks(self) -> None:
        rows = self._rows
        self.setEnabled(bool(rows) and self._session.writable)
        findings, sources = {one.finding for one in rows}, {one.source for one in rows}
        self.finding.show_value(findings.pop() if len(findings) == 1 else None)
        self.subject.setText(_subject(rows))
        self._shared_tags = sorted(set.intersection(*map(set, {one.tags for one in rows}))) if rows else []
        self.source.setPlaceholderText("Several sources" if len(sources) > 1 else "Source: account or address")
        self.tags.setPlaceholderText("Tags, with commas")
        self.note.setPlaceholderText("Note (N)" if len(rows) < 2 else "A note belongs to one file")
        self.note.setEnabled(len(rows) == 1)
        texts = {self.tags: ", ".join(self._shared_tags), self.source: sources.pop() if len(sources) == 1 else ""}
        for field, text in texts.items():
            if not field.isModified():
                field.setText(text)
        note = rows[0].note if len(rows) == 1 else ""
        if not self.note.document().isModified() and note != self.note.toPlainText():
            self.note.setPlainText(note)

    def offer_tags(self, tags: list[str]) -> None:
        self._known_tags.setStringList(tags)

    def set_finding(self, finding: Any) -> None:
        self.save()
        self._session.mark(lambda marks: marks.set_finding(self._rows, finding))

    def write_note(self) -> None:
        self.note.setFocus()
        self.note.moveCursor(self.note.textCursor().MoveOperation.End)

    def save(self) -> None:
        self._save_note()
        if self.tags.isModified():
            typed = [tag.strip() for tag in self.tags.text().split(",")]
            dropped, rows = [tag for tag in self._shared_tags if tag not in typed], self._rows
            added = [tag for tag in typed if tag not in self._shared_tags]
            self._session.mark(lambda marks: marks.remove_tags(rows, dropped) + marks.add_tags(rows, added))
            self.tags.setModified(False)
        if self.source.isModified():
            self._session.mark(lambda marks: marks.set_source(self._rows, self.source.text()))
            self.source.setModified(False)

    def discard_typing(self) -> None:
        self.note.document().setModified(False)
        self.tags.setModified(False)
        self.source.setModified(False)

    @property
    def _rows(self) -> list[Row]:
        return self._rows_of(self.ids)

    def _save_note(self) -> None:
        self._pause.stop()
        if self.note.document().isModified():
            try:
                self._session.mark(lambda marks: marks.set_note(self._rows, self.note.toPlainText()))
            except Problem as problem:
                raise Problem(f"The note was not saved. {problem}") from problem
            self.note.document().setModified(False)

    def _field(self, name: str, icon_name: str) -> QLineEdit:
        field = text_field(name, icon=icon(icon_name))
        field.editingFinished.connect(self.save)
        field.returnPressed.connect(self.left)
        return field


def _subject(rows: list[Row]) -> str:
    if len(rows) > 1:
        return f"My finding on {len(rows):,} files"
    # An earlier release's mark has no button of its own.
    return f"{rows[0].finding_text}. My finding" if rows and rows[0].finding not in FINDINGS else "My finding"
