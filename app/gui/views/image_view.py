"""The picture, with its regions, its landmarks, its map, and an area that the analyst drags."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from ganscope.app.casework.preview import Preview
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import choice, offer, toggle
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import column, holding, row, styled
from ganscope.app.gui.kit.plots import colour_strip
from ganscope.app.gui.kit.text import OneLine, hint
from ganscope.app.gui.views.layers import SCORE_COLOURS, LandmarkLayer, MapLayer, NamedRegion, RegionLayer
from ganscope.app.gui.views.loading import Loaded
from ganscope.app.gui.views.picture_canvas import PictureCanvas
from ganscope.app.wording import MAP_CAUTION
from ganscope.engines.finding import AreaMap
from ganscope.engines.record import Box, Record


class _DrawingBox(pg.ViewBox):
    """While `drawing`, a left drag marks an area instead of panning."""

    drawn = Signal(QRectF, bool)
    clicked = Signal(object)
    drawing = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if self.drawing and event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            area = QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized()
            self.drawn.emit(area, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.drawing:
            event.accept()
            self.clicked.emit(self.mapToView(event.pos()))


class ImageView(QWidget):
    region_selected = Signal()
    map_wanted = Signal()
    area_changed = Signal()
    area_settled = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._regions: list[NamedRegion] = []
        self._seconds: float | None = None
        self._box = _DrawingBox(enableMenu=False)
        self.canvas = PictureCanvas("Picture", background, self._box)
        self.title, self._readout = OneLine(), styled(OneLine(), "muted")
        self.part = choice("The part that the verdict and the views describe", {}, self._follow_part)
        self.show_outlines = toggle(
            "Regions", "Outline the parts that were judged by themselves", self._show_layers, icon("select-group"), True
        )
        self.show_landmarks = toggle(
            "Landmarks", "The 68 points of each face", self._show_layers, icon("face-recognition")
        )
        self.show_map = toggle(
            "Map", "Where the picture looks generated (M)", self._ask_for_map, icon("gradient-horizontal")
        )
        self.drag_area = toggle(
            "Area", "Drag over the picture to judge that area alone", self._toggle_area, icon("selection-drag")
        )
        self.tools = row(self.part, self.show_outlines, self.show_landmarks, self.show_map, self.drag_area, gap=2)
        strip = QLabel(pixmap=colour_strip(SCORE_COLOURS))
        self.legend = holding(row(hint("No sign", wrap=False), strip, hint("Looks generated", wrap=False), gap=5))
        header = row(self.title, self.tools, grow=self.title)
        header.setContentsMargins(10, 3, 6, 3)
        self.map_note = hint()
        footer = column(row(self._readout, self.legend, grow=self._readout), self.map_note, gap=0)
        footer.setContentsMargins(10, 0, 10, 2)
        column(header, self.canvas, styled(holding(footer), "stage"), parent=self, grow=self.canvas, gap=0)
        self.map, self.landmarks, self.outlines = MapLayer(), LandmarkLayer(), RegionLayer()
        pen = pg.mkPen("#ffd54f", width=2 * self.devicePixelRatioF())
        self.area = pg.RectROI((0, 0), (1, 1), pen=pen, translateSnap=True, scaleSnap=True)
        self.canvas.add_layers(self.map, self.landmarks, self.outlines, self.area)
        self._box.drawn.connect(self.set_area)
        self._box.clicked.connect(lambda point: self.select(self.outlines.at(point)))
        self.area.sigRegionChanged.connect(lambda: self.area_changed.emit())
        self.area.sigRegionChangeFinished.connect(lambda: self.area_settled.emit())
        self.canvas.scene().sigMouseMoved.connect(self._read_out)
        self.show_regions([])
        self.clear("")

    @property
    def preview(self) -> Preview | None:
        return self.canvas.preview

    @property
    def selected(self) -> NamedRegion | None:
        position = self.part.currentIndex() - 1
        return self._regions[position] if position >= 0 else None

    @property
    def area_box(self) -> Box | None:
        if not (self.preview and self.drag_area.isChecked()):
            return None
        return self.canvas.clipped(QRectF(self.area.pos(), self.area.pos() + self.area.size()))

    def clear(self, message: str) -> None:
        self.canvas.show_message(message)
        self.map.clear()
        self._readout.clear()
        self._show_layers()

    def show_picture(self, loaded: Loaded, record: Record, seconds: float | None = None) -> None:
        self.canvas.show_picture(loaded)
        self._seconds = seconds
        self.landmarks.show_faces(record.faces)
        self.show_landmarks.setEnabled(bool(record.faces))
        self._readout.setText("Scroll to zoom, drag to pan, double-click to fit")
        self._outline()
        self._centre_area()
        self._ask_for_map()

    def lay_map(self, mapped: AreaMap) -> None:
        if self.preview:
            self.map.show_map(mapped, *self.preview.image.size)
            self.map_note.setText(MAP_CAUTION)

    def show_regions(self, regions: list[NamedRegion]) -> None:
        self._regions = regions
        offer(self.part, ["Whole file", *(named.title for named in regions)])
        self.part.setVisible(bool(regions))
        self.show_outlines.setVisible(bool(regions))
        self._outline()

    def select(self, named: NamedRegion | None) -> None:
        self.part.setCurrentIndex(self._regions.index(named) + 1 if named else 0)

    def select_next(self) -> None:
        self.part.setCurrentIndex((self.part.currentIndex() + 1) % self.part.count())

    def judge_area(self) -> None:
        """For the keyboard: the middle of what is in view, which zooming and panning choose."""
        self.drag_area.setChecked(not self.drag_area.isChecked())

    def set_area(self, area: QRectF, settled: bool = True) -> None:
        self.area.setPos(area.topLeft(), update=False)
        self.area.setSize((max(1, area.width()), max(1, area.height())), finish=settled)

    def _follow_part(self) -> None:
        if self.selected:
            self.drag_area.setChecked(False)
        self._outline()
        self.region_selected.emit()

    def _outline(self) -> None:
        on_this_frame = [named for named in self._regions if _lies_on(named, self._seconds)]
        height = self.preview.image.height if self.preview else 0
        self.outlines.show_regions(on_this_frame, self.selected, height, self.devicePixelRatioF())
        self._show_layers()

    def _toggle_area(self) -> None:
        self._box.drawing = self.drag_area.isChecked()
        self.canvas.viewport().setCursor(
            Qt.CursorShape.CrossCursor if self._box.drawing else Qt.CursorShape.ArrowCursor
        )
        if self._box.drawing:
            self.select(None)
        self._centre_area()
        self.area_changed.emit()
        self.area_settled.emit()

    def _centre_area(self) -> None:
        self.area.setVisible(self.drag_area.isChecked())
        if self.preview and self.drag_area.isChecked():
            left, top, right, bottom = self.canvas.clipped(self._box.viewRect())
            width, height = right - left, bottom - top
            self.set_area(QRectF(left + width // 4, top + height // 4, width // 2, height // 2), settled=False)

    def _ask_for_map(self) -> None:
        self._show_layers()
        if self.preview and self.show_map.isChecked() and self.map.scores is None:
            self.map_note.setText("Making the map…")
            self.map_wanted.emit()

    def _show_layers(self) -> None:
        self.outlines.setVisible(self.show_outlines.isChecked())
        self.landmarks.setVisible(self.show_landmarks.isChecked())
        self.map.setVisible(self.show_map.isChecked())
        self.legend.setVisible(bool(self.preview and self.show_map.isChecked()))
        self.map_note.setVisible(self.show_map.isChecked())

    def _read_out(self, position: Any) -> None:
        point = self._box.mapSceneToView(position)
        x, y = math.floor(point.x()), math.floor(point.y())
        if self.preview and 0 <= x < self.preview.image.width and 0 <= y < self.preview.image.height:
            self._readout.setText(f"x {x}, y {y}    RGB {self.preview.image.getpixel((x, y))}")


def _lies_on(named: NamedRegion, seconds: float | None) -> bool:
    region = named.region
    if seconds is None or region.from_seconds is None or region.to_seconds is None:
        return True
    return region.from_seconds <= seconds <= region.to_seconds
