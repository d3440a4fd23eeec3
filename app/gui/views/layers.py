"""What is drawn over the picture: regions, landmarks and the map of scores."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsPixmapItem, QGraphicsRectItem

from ganscope.app import wording
from ganscope.app.casework.marks import KeptRegion
from ganscope.app.gui.kit.plots import MARK, chains, empty
from ganscope.app.gui.kit.theme import DARK, outcome_colour
from ganscope.engines.finding import AreaMap
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.record import Face, Region

SCORE_COLOURS = pg.ColorMap([0, 0.5, 1], [(40, 110, 220, 120), (200, 200, 200, 30), (235, 50, 30, 160)])


class NamedRegion(NamedTuple):
    name: str
    region: Region
    kept: KeptRegion | None = None

    @property
    def symbol(self) -> str:
        return wording.OUTCOMES[self.region.verdict or "inconclusive"][0]

    @property
    def title(self) -> str:
        return f"{self.symbol} {self.name.capitalize()}"

    @property
    def area(self) -> QRectF:
        left, top, right, bottom = self.region.box
        return QRectF(left, top, right - left, bottom - top)


class RegionLayer(pg.ItemGroup):
    def __init__(self) -> None:
        super().__init__()
        self.regions: list[NamedRegion] = []

    def show_regions(self, regions: list[NamedRegion], selected: NamedRegion | None, height: int, ratio: float) -> None:
        """`height` is the picture's. `ratio` is the screen's, since pens count its own pixels."""
        self.regions = regions
        empty(self)
        for named in regions:
            # The dark theme's colours are the bright ones, and a black edge sets them off on any picture.
            colour, width = outcome_colour(named.region.verdict or "", DARK), 3.5 if named == selected else 1.5
            shape = QGraphicsEllipseItem if named.region.round else QGraphicsRectItem
            for pen in (pg.mkPen(0, 0, 0, 150, width=(width + 2) * ratio), pg.mkPen(colour, width=width * ratio)):
                shape(named.area, self).setPen(pen)
            text_colour, fill = ("black", colour) if named == selected else (colour, (0, 0, 0, 190))
            room_above = named.area.top() > 0.05 * height
            title = pg.TextItem(named.title, color=text_colour, fill=fill, anchor=(0, 1 if room_above else 0))
            title.textItem.document().setDocumentMargin(2)
            title.updateTextPos()
            title.setPos(named.area.topLeft())
            title.setParentItem(self)

    def at(self, point: QPointF) -> NamedRegion | None:
        """The smallest, so that a face can be picked inside its photo."""
        around = [named for named in self.regions if named.area.contains(point)]
        return min(around, key=lambda named: named.area.width() * named.area.height(), default=None)


class LandmarkLayer(pg.ItemGroup):
    def __init__(self) -> None:
        super().__init__()
        self._outlines = pg.PlotCurveItem(pen=pg.mkPen(0, 229, 255, 120), connect="finite")
        self.points = pg.ScatterPlotItem(pen=None, brush=MARK)
        self.addItem(self._outlines)
        self.addItem(self.points)

    def show_faces(self, faces: list[Face]) -> None:
        # Landmarks name pixel centres, and the canvas counts from pixel corners.
        points = [np.array(face.landmarks) + 0.5 for face in faces]
        self.points.setData(pos=np.reshape(points, (-1, 2)), size=4 if len(points) < 3 else 2)
        lines = np.hstack([np.empty((2, 0)), *(chains(face, OUTLINES) for face in points)])
        self._outlines.setData(*lines, connect="finite")


class MapLayer(QGraphicsPixmapItem):
    def __init__(self) -> None:
        super().__init__()
        self.scores: np.ndarray | None = None
        self.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self.outline = QGraphicsRectItem(self)
        self.outline.setPen(pg.mkPen(MARK, width=3, style=Qt.PenStyle.DashLine))

    def show_map(self, mapped: AreaMap, width: int, height: int) -> None:
        self.scores = scores = mapped.scores
        rows, columns = scores.shape
        colours = np.ascontiguousarray(SCORE_COLOURS.map(scores))
        self.setPixmap(QPixmap.fromImage(QImage(colours.data, columns, rows, QImage.Format.Format_RGBA8888)))
        self.setTransform(QTransform.fromScale(width / columns, height / rows))
        left, top, right, bottom = mapped.foreign_area or (0, 0, 0, 0)
        self.outline.setRect(self.transform().inverted()[0].mapRect(QRectF(left, top, right - left, bottom - top)))
        self.outline.setVisible(bool(mapped.foreign_area))

    def clear(self) -> None:
        self.scores = None
        self.setPixmap(QPixmap())
        self.outline.hide()
