"""The files on either side of the one that is inspected."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from ganscope.app.gui.kit.theme import colours
from ganscope.app.gui.triage.selection import Selection
from ganscope.app.gui.triage.tiles import TilePainter

_SIDE = 72
_WHEEL_NOTCH = 120
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class FilmStrip(QWidget):
    def __init__(self, selection: Selection, tiles: TilePainter) -> None:
        super().__init__()
        self.setAccessibleName("Film strip")
        self.setFixedHeight(_SIDE)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._selection, self._tiles = selection, tiles
        self._turned = 0
        for signal in (selection.changed, selection.files.changed, tiles.thumbnails.arrived):
            signal.connect(self.update)

    def places(self) -> dict[int, QRect]:
        """The current file stays in the middle, except near either end of the list."""
        fitting, total = max(1, self.width() // _SIDE), len(self._selection.files.shown)
        first = max(0, min(self._selection.position - fitting // 2, total - fitting))
        left = self.width() % _SIDE // 2
        positions = range(first, min(first + fitting, total))
        return {position: QRect(left + (position - first) * _SIDE, 0, _SIDE, _SIDE) for position in positions}

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(colours().window))
        self._tiles.paint(painter, self.places(), self._selection.indexes, captions=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for position, place in self.places().items():
            if event.button() == Qt.MouseButton.LeftButton and place.contains(event.position().toPoint()):
                self._selection.select(self._selection.files.shown[position])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self._selection.step(step)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        """The strip has moved since the first click, so the second would land on another file."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turned -= event.angleDelta().x() + event.angleDelta().y()
        if steps := int(self._turned / _WHEEL_NOTCH):
            self._turned -= steps * _WHEEL_NOTCH
            self._selection.step(steps)
