"""Buttons, choices and menu entries, each joined to what it does."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
)

from ganscope.app.gui.kit.layout import row

ICON_SIZE = QSize(18, 18)


def button(text: str, act: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.clicked.connect(lambda: act())
    return widget


def tool(text: str, tip: str, act: Callable[[], object], icon: QIcon | None = None) -> QToolButton:
    """A flat button. Without text, the tip is its name for a screen reader."""
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setAccessibleName(text or tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        widget.setIcon(icon)
        widget.setIconSize(ICON_SIZE)
    if icon and text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.clicked.connect(lambda: act())
    return widget


def toggle(
    text: str, tip: str, act: Callable[[], object], icon: QIcon | None = None, checked: bool = False
) -> QToolButton:
    widget = tool(text, tip, lambda: None, icon)
    widget.setCheckable(True)
    widget.setChecked(checked)
    widget.toggled.connect(lambda: act())
    return widget


class Segments(QFrame):
    """Buttons side by side, of which at most one is on. A click only asks: the owner answers with `show_value`."""

    clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QToolButton] = {}
        self.value: str | None = None
        self._row = row(parent=self, margin=1, gap=1)

    def add(self, value: str, text: str, tip: str, icon: QIcon | None = None) -> None:
        self.buttons[value] = tool(text, tip, partial(self._click, value), icon)
        self.buttons[value].setCheckable(True)
        self._row.addWidget(self.buttons[value])

    def show_value(self, value: str | None) -> None:
        self.value = value
        for name, widget in self.buttons.items():
            widget.setChecked(name == value)

    def _click(self, value: str) -> None:
        self.show_value(self.value)
        self.clicked.emit(value)


def check_box(text: str, checked: bool = True) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setChecked(checked)
    return widget


def choice(name: str, options: Mapping[str, object] | Sequence[str], act: Callable[[], object]) -> QComboBox:
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    offer(widget, options)
    widget.currentIndexChanged.connect(lambda: act())
    return widget


def offer(widget: QComboBox, options: Mapping[str, object] | Sequence[str]) -> None:
    """Replace a choice's options without acting, and keep the chosen one if it is still there."""
    chosen, position = widget.currentText(), widget.currentIndex()
    widget.blockSignals(True)
    widget.clear()
    for text in options:
        widget.addItem(text, options[text] if isinstance(options, Mapping) else text)
    # Two options may read the same, so the place is tried before the text.
    widget.setCurrentIndex(
        position if position >= 0 and widget.itemText(position) == chosen else max(0, widget.findText(chosen))
    )
    widget.blockSignals(False)


def text_field(name: str, placeholder: str = "", icon: QIcon | None = None) -> QLineEdit:
    widget = QLineEdit(placeholderText=placeholder)
    widget.setAccessibleName(name)
    # A file dropped on a field belongs to what holds the field.
    widget.setAcceptDrops(False)
    if icon:
        widget.addAction(icon, QLineEdit.ActionPosition.LeadingPosition)
    return widget


def slider(name: str, least: int, most: int, value: int, act: Callable[[int], object]) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(least, most)
    widget.setValue(value)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.valueChanged.connect(act)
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


def without_mnemonics(text: str) -> str:
    """Users' text for a menu or a button, where a single & would underline the next letter."""
    return text.replace("&", "&&")
