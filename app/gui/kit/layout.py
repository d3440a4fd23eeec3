"""Rows and columns, with the window's spacing."""

from collections.abc import Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

GAP = 8
DIALOG_MARGIN = 14
Part = QWidget | QLayout | None
Widget = TypeVar("Widget", bound=QWidget)


def row(*parts: Part, parent: QWidget | None = None, grow: Part = None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _box(QHBoxLayout(), parts, parent, grow, margin, gap)


def column(
    *parts: Part, parent: QWidget | None = None, grow: Part = None, margin: int = 0, gap: int = GAP
) -> QBoxLayout:
    return _box(QVBoxLayout(), parts, parent, grow, margin, gap)


def holding(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setLayout(layout)
    return frame


def scrolling(content: QWidget, name: str, look: str = "panel") -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setAccessibleName(name)
    area.setWidget(styled(content, look))
    return styled(area, look)


def styled(widget: Widget, look: str) -> Widget:
    """Give it one of the looks that the style sheet names."""
    widget.setProperty("look", look)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


def _box(
    layout: QBoxLayout, parts: Iterable[Part], parent: QWidget | None, grow: Part, margin: int, gap: int
) -> QBoxLayout:
    """None stands for stretch, and `grow` is the part that takes spare room."""
    for part in parts:
        stretch = 1 if part is grow else 0
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    if parent:
        parent.setLayout(layout)
    return layout
