"""Small widgets. Qt reads markup wherever text looks like it, so each one here shows users' text as plain text."""

import html
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QAction, QDropEvent, QFontMetrics, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QTextBrowser,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None


def label(text: str = "", bold: bool = False, scale: float = 1.0) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    font = widget.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


class OneLine(QLabel):
    """A label that shortens its text to fit, so that a long name never widens the window."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, _: QPaintEvent) -> None:
        shown = QFontMetrics(self.font()).elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        QPainter(self).drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def button(text: str, act: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.clicked.connect(lambda: act())
    return widget


def toggle(text: str, tip: str, act: Callable[[], object], checked: bool = False) -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setCheckable(True)
    widget.setChecked(checked)
    widget.toggled.connect(lambda: act())
    return plainly_checkable(widget)


def plainly_checkable(widget: QToolButton) -> QToolButton:
    """In a dark theme, Fusion's pressed look is too faint to see."""
    widget.setStyleSheet(
        ":checked { background: palette(highlight); color: palette(highlighted-text); border: 1px solid palette(mid);"
        " border-radius: 2px; padding: 1px }"
    )
    return widget


def check_box(text: str, checked: bool = True) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setChecked(checked)
    return widget


def choice(name: str, options: Mapping[str, object], act: Callable[[], object]) -> QComboBox:
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    for text, value in options.items():
        widget.addItem(text, value)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(8)
    widget.currentIndexChanged.connect(lambda: act())
    return widget


def action(menu: QMenu, text: str, act: Callable[[], object], *keys: str | QKeySequence.StandardKey) -> QAction:
    added = menu.addAction(text)
    added.setShortcuts([QKeySequence(key) for key in keys])
    added.triggered.connect(lambda: act())
    return added


def checkable(menu: QMenu, text: str, act: Callable[[], object], checked: bool) -> QAction:
    added = action(menu, text, act)
    added.setCheckable(True)
    added.setChecked(checked)
    return added


def row(*parts: Part, parent: QWidget | None = None, grow: Part = None) -> QBoxLayout:
    return _box(QHBoxLayout(), parts, parent, grow)


def column(*parts: Part, parent: QWidget | None = None, grow: Part = None) -> QBoxLayout:
    return _box(QVBoxLayout(), parts, parent, grow)


def _box(layout: QBoxLayout, parts: Iterable[Part], parent: QWidget | None, grow: Part) -> QBoxLayout:
    """None stands for stretch, and `grow` is the part that takes spare room."""
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    if parent:
        layout.setContentsMargins(
            *[12 if parent.windowFlags() & Qt.WindowType.Dialog == Qt.WindowType.Dialog else 4] * 4
        )
        parent.setLayout(layout)
    return layout


class Facts(QTextBrowser):
    """Named values that can be selected and copied."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def show_facts(self, facts: Iterable[tuple[str, str]], footnote: str = "") -> None:
        lines = (
            f"<p style='white-space: pre-wrap; margin: 0 0 7px'><b>{html.escape(name)}</b><br>{html.escape(value)}</p>"
            for name, value in facts
        )
        self.setHtml("".join(lines) + f"<p><i>{html.escape(footnote)}</i></p>")


class Banner(QFrame):
    """A message across the window that blocks nothing."""

    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self.setVisible(False)
        self.setStyleSheet("Banner { background: rgba(255, 179, 0, 60); }")
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        self._offers = row()
        row(self.message, self._offers, button("Close", self.hide), parent=self, grow=self.message)

    def warn(self, text: str) -> None:
        self.offer(text, {})

    def offer(self, text: str, offers: Mapping[str, Callable[[], object]]) -> None:
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: button(name, self.hide) for name in offers}
        for name, widget in self.buttons.items():
            widget.clicked.connect(lambda _=False, act=offers[name]: act())
            self._offers.addWidget(widget)
        self.message.setText(text)
        self.show()


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "GANscope", question, buttons.Yes | buttons.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.Cancel)
    return box.exec() == buttons.Yes


def ask_save_path(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps each description to its suffix. The dialog adds the suffix itself, so it can ask before overwriting."""
    filters = {f"{description} (*{suffix})": suffix for description, suffix in kinds.items()}
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def local_paths(data: QMimeData) -> list[str]:
    """Only local files: a dropped web address is never fetched."""
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]


def accept_as_copy(event: QDropEvent) -> None:
    """Accepting a proposed move would tell the file manager to delete the evidence."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
