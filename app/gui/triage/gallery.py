"""The files as tiles under headings. Qt's own icon view has no headings, and lays out every row to show a few."""

from itertools import chain

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractItemView

from ganscope.app.gui.kit.theme import colours
from ganscope.app.gui.triage.grid import MARGIN, Band, Grid
from ganscope.app.gui.triage.model import FileModel, Index
from ganscope.app.gui.triage.tiles import TilePainter

_Move = QAbstractItemView.CursorAction
_Hint = QAbstractItemView.ScrollHint


class GalleryView(QAbstractItemView):
    def __init__(self, files: FileModel, tiles: TilePainter, side: int) -> None:
        super().__init__()
        self._files, self._tiles, self._side = files, tiles, side
        self._heading_height = self.fontMetrics().height() + 20
        self._anchor = 0
        self.grid = self._measure()
        self.setAccessibleName("Gallery")
        self.setFrameShape(QAbstractItemView.Shape.NoFrame)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setModel(files)
        files.modelReset.connect(self.updateGeometries)
        files.rowsInserted.connect(self.updateGeometries)
        tiles.thumbnails.arrived.connect(self.viewport().update)

    def set_side(self, side: int) -> None:
        self._side = side
        self.updateGeometries()
        self.scrollTo(self.currentIndex())

    def updateGeometries(self) -> None:
        self.grid = self._measure()
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, self.grid.height - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self.grid.tile_height // 4)
        self.viewport().update()

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = QPainter(self.viewport())
        painter.fillRect(self.viewport().rect(), QColor(colours().stage))
        top, width = self.verticalOffset(), self.viewport().width()
        bottom = top + self.viewport().height()
        for band, y in self.grid.headings_between(top, bottom):
            self._paint_heading(
                painter, band, QRect(2 * MARGIN, y - top + 8, width - 4 * MARGIN, self._heading_height - 8)
            )
        positions = chain.from_iterable(self.grid.spans_within(0, top, width, bottom))
        self._tiles.paint(painter, {position: self._tile(position) for position in positions}, self.selectionModel())

    def visualRect(self, index: Index) -> QRect:
        return self._tile(index.row()) if 0 <= index.row() < self.grid.size else QRect()

    def indexAt(self, point: QPoint) -> QModelIndex:
        position = self.grid.position_at(point.x(), point.y() + self.verticalOffset())
        return QModelIndex() if position is None else self._files.index(position, 0)

    def scrollTo(self, index: Index, _: _Hint = _Hint.EnsureVisible) -> None:
        tile, bar = self.visualRect(index), self.verticalScrollBar()
        if tile.isValid() and tile.top() < 0:
            bar.setValue(bar.value() + tile.top() - self._heading_height)
        elif tile.bottom() > self.viewport().height():
            bar.setValue(bar.value() + tile.bottom() + MARGIN - self.viewport().height())

    def moveCursor(self, move: _Move, _: Qt.KeyboardModifier) -> QModelIndex:
        position, last = self.currentIndex().row(), self.grid.size - 1
        if position < 0:
            return self._files.index(0, 0)
        lines = max(1, self.viewport().height() // self.grid.tile_height)
        for _line in range(lines if move in (_Move.MovePageUp, _Move.MovePageDown) else 1):
            if move in (_Move.MoveUp, _Move.MovePageUp):
                position = self.grid.above(position)
            elif move in (_Move.MoveDown, _Move.MovePageDown):
                position = self.grid.below(position)
        along = {_Move.MoveLeft: position - 1, _Move.MoveRight: position + 1, _Move.MoveHome: 0, _Move.MoveEnd: last}
        return self._files.index(min(max(along.get(move, position), 0), last), 0)

    def setSelection(self, area: QRect, flags: QItemSelectionModel.SelectionFlag) -> None:
        """From the anchor to the far corner's tile in reading order, as in a file manager."""
        end = self.indexAt(area.bottomRight()).row()
        extending = QItemSelectionModel.SelectionFlag.Current in flags
        if end >= 0:
            self._anchor = min(self._anchor, self.grid.size - 1) if extending else end
            self.selectionModel().select(self._files.rows_between(*sorted((self._anchor, end))), flags)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Qt's own anchor stays behind when a key such as J, or the film strip, selects a file."""
        super().selectionChanged(selected, deselected)
        spans = self.selectionModel().selection().toList()
        if len(spans) == 1 and spans[0].height() == 1:
            self._anchor = spans[0].top()

    def visualRegionForSelection(self, _: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def isIndexHidden(self, index: Index) -> bool:
        return index.column() > 0

    def keyboardSearch(self, _: str) -> None:
        """Letters are commands here, so a mistyped one must not move the selection."""

    def _measure(self) -> Grid:
        width = self.viewport().width()
        return Grid(self._files.bands, width, self._side, self._tiles.caption_height, self._heading_height)

    def _tile(self, position: int) -> QRect:
        x, y = self.grid.corner(position)
        return QRect(x, y - self.verticalOffset(), self.grid.tile_width, self.grid.tile_height)

    def _paint_heading(self, painter: QPainter, band: Band, area: QRect) -> None:
        painter.save()
        font = self.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(colours().text))
        title = painter.fontMetrics().elidedText(band.title, Qt.TextElideMode.ElideMiddle, area.width() - 80)
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.drawText(area, flags, title)
        after = area.adjusted(painter.fontMetrics().horizontalAdvance(title) + 10, 0, 0, 0)
        painter.setFont(self.font())
        painter.setPen(QColor(colours().muted))
        painter.drawText(after, flags, f"{band.size:,}")
        painter.restore()
