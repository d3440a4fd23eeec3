"""The picture, with its landmarks, its heat map and a region to inspect."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem, QGraphicsRectItem, QWidget

from ganscope.app.casework.preview import Preview
from ganscope.app.gui.jobs import Background
from ganscope.app.gui.plots import MARK, Canvas, chains, to_pixmap
from ganscope.app.gui.widgets import OneLine, column, label, row, toggle
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.record import Record

OVERVIEW = 700
Box = tuple[int, int, int, int]
_TILE_COLOURS = pg.ColorMap([0, 0.5, 1], [(40, 110, 220, 110), (200, 200, 200, 40), (235, 50, 30, 150)])


class _RegionBox(pg.ViewBox):
    """While `drawing`, a left drag marks a region instead of panning."""

    drawn = Signal(QRectF)
    drawing = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if self.drawing and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.drawn.emit(QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized())
        else:
            super().mouseDragEvent(event, axis)


class ImageView(QWidget):
    """Shows a reduced overview, and over it the visible part at the screen's resolution, so size does not matter."""

    region_changed = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.preview: Preview | None = None
        self._background = background
        self._box = _RegionBox(enableMenu=False)
        self.canvas = Canvas("Image", self._box)
        self.title, self._readout = OneLine(), OneLine()
        self.message = label()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column(self.message, parent=self.canvas)
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.landmarks = toggle("Landmarks", "The 68 points of each face", self._show_layers, checked=True)
        self.heat = toggle(
            "Heat map", "The spectrum engine's score for each tile that it read: red is generated", self._show_layers
        )
        self.region = toggle("Region", "Drag over the picture to see that part's own spectrum", self._toggle_region)
        column(
            row(self.title, self.landmarks, self.heat, self.region, grow=self.title),
            self.canvas,
            self._readout,
            parent=self,
            grow=self.canvas,
        )
        self._overview, self._detail = QGraphicsPixmapItem(), QGraphicsPixmapItem()
        self.tiles = pg.ItemGroup()
        self._outlines = pg.PlotCurveItem(pen=pg.mkPen(0, 229, 255, 120), connect="finite")
        self.points = pg.ScatterPlotItem(size=4, pen=None, brush=MARK)
        self._numbers = pg.ItemGroup()
        self.roi = pg.RectROI((0, 0), (1, 1), pen=pg.mkPen("#ffd54f", width=2), translateSnap=True, scaleSnap=True)
        for item in (self._overview, self._detail, self.tiles, self._outlines, self.points, self._numbers, self.roi):
            self._box.addItem(item, ignoreBounds=True)
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self._request_detail)
        self._box.sigRangeChanged.connect(lambda: self._settled.start())
        self._box.drawn.connect(self.set_region)
        self.roi.sigRegionChanged.connect(lambda: self.region_changed.emit())
        self.canvas.scene().sigMouseMoved.connect(self._read_out)
        self.clear("")

    def clear(self, message: str) -> None:
        self.preview = None
        self.message.setText(message)
        self._readout.clear()
        self._background.forget(f"detail {id(self)}")
        self._box.childGroup.hide()

    def show_picture(self, preview: Preview, overview: Image.Image, record: Record) -> None:
        self.clear("")
        self.preview = preview
        self._place(self._overview, overview, (0, 0, *preview.image.size))
        self._detail.hide()
        self._box.childGroup.show()
        self.canvas.show_extent(QRectF(0, 0, *preview.image.size))
        self._settled.start()
        self._draw_findings(record)
        self._readout.setText("Scroll to zoom, drag to pan, double-click to fit")
        self._centre_region()

    def region_box(self) -> Box | None:
        if not (self.preview and self.region.isChecked()):
            return None
        return self._clipped(QRectF(self.roi.pos(), self.roi.pos() + self.roi.size()))

    def set_region(self, area: QRectF) -> None:
        self.roi.setPos(area.topLeft(), update=False)
        self.roi.setSize((max(1, area.width()), max(1, area.height())))

    def _toggle_region(self) -> None:
        self._box.drawing = self.region.isChecked()
        self._centre_region()
        self.region_changed.emit()

    def _centre_region(self) -> None:
        self.roi.setVisible(self.region.isChecked())
        if self.preview and self.region.isChecked():
            left, top, right, bottom = self._clipped(self._box.viewRect())
            width, height = right - left, bottom - top
            self.set_region(QRectF(left + width // 4, top + height // 4, width // 2, height // 2))

    def _draw_findings(self, record: Record) -> None:
        for old in (*self.tiles.childItems(), *self._numbers.childItems()):
            self.canvas.scene().removeItem(old)
        for tile in record.spectrum.tiles if record.spectrum else ():
            size = record.spectrum.tile_size if record.spectrum else 0
            square = QGraphicsRectItem(tile.x, tile.y, size, size, self.tiles)
            square.setBrush(_TILE_COLOURS.map(tile.score, "qcolor"))
            square.setPen(pg.mkPen(255, 255, 255, 120))
            square.setToolTip(f"Tile score {tile.score:.2f}")
        # Landmarks name pixel centres, and the canvas counts from pixel corners.
        faces = [np.array(face.landmarks) + 0.5 for face in record.faces]
        self.points.setData(pos=np.reshape(faces, (-1, 2)), size=4 if len(faces) < 3 else 2)
        self._outlines.setData(
            *np.hstack([np.empty((2, 0)), *(chains(face, OUTLINES) for face in faces)]), connect="finite"
        )
        for number, face in enumerate(record.faces if len(faces) > 1 else (), 1):
            text = pg.TextItem(str(number), color=MARK, fill=(0, 0, 0, 160), anchor=(0, 1))
            text.setPos(*face.box[:2])
            text.setParentItem(self._numbers)
        self._show_layers()

    def _show_layers(self) -> None:
        self.tiles.setVisible(self.heat.isChecked())
        for item in (self.points, self._outlines, self._numbers):
            item.setVisible(self.landmarks.isChecked())

    def _clipped(self, area: QRectF) -> Box:
        assert self.preview
        width, height = self.preview.image.size
        left, top = min(max(math.floor(area.left()), 0), width - 1), min(max(math.floor(area.top()), 0), height - 1)
        return (
            left,
            top,
            min(max(math.ceil(area.right()), left + 1), width),
            min(max(math.ceil(area.bottom()), top + 1), height),
        )

    def _request_detail(self) -> None:
        if preview := self.preview:
            box = self._clipped(self._box.viewRect())
            magnification = self._box.width() * self.devicePixelRatioF() / self._box.viewRect().width()
            longest = max(1, round(max(box[2] - box[0], box[3] - box[1]) * magnification))

            def show(part: Image.Image) -> None:
                # Close up, single pixels stay sharp squares.
                self._place(self._detail, part, box, smooth=magnification < 3)
                self._detail.show()

            self._background.run(f"detail {id(self)}", lambda: preview.rendered(longest, box), show)

    def _place(self, item: QGraphicsPixmapItem, image: Image.Image, box: Box, smooth: bool = True) -> None:
        item.setPixmap(to_pixmap(image))
        item.setTransformationMode(
            Qt.TransformationMode.SmoothTransformation if smooth else Qt.TransformationMode.FastTransformation
        )
        item.setTransform(QTransform((box[2] - box[0]) / image.width, 0, 0, (box[3] - box[1]) / image.height, *box[:2]))

    def _read_out(self, position: Any) -> None:
        point = self._box.mapSceneToView(position)
        x, y = math.floor(point.x()), math.floor(point.y())
        if self.preview and 0 <= x < self.preview.image.width and 0 <= y < self.preview.image.height:
            self._readout.setText(f"x {x}, y {y}    RGB {self.preview.image.getpixel((x, y))}")
