"""The one plot widget that every view builds on, and the colours that they share."""

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QGuiApplication, QImage, QMouseEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)

MARK, FAINT, REAL, FAKE, THIRD = "#00e5ff", "#b0b0b0", "#2f80d9", "#e5533d", "#2aa876"
HEAT = pg.colormap.get("magma")


class Plot(pg.PlotWidget):
    """Follows the window's palette."""

    def __init__(
        self, name: str, x: str = "", y: str = "", view: pg.ViewBox | None = None, pannable: bool = False
    ) -> None:
        super().__init__(viewBox=view, enableMenu=False)
        self.setAccessibleName(name)
        # A file dropped on a plot belongs to the window.
        self.setAcceptDrops(False)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(pannable, pannable)
        self.themed_axes = [self.plotItem.getAxis(side) for side in ("bottom", "left")]
        for axis, text in zip(self.themed_axes, (x, y), strict=True):
            axis.enableAutoSIPrefix(False)
            if text:
                axis.setLabel(text)
        self.follow_palette()

    def legend(self, corner: tuple[int, int] = (-4, 2), columns: int = 1) -> None:
        self.plotItem.addLegend(offset=corner, colCount=columns, verticalSpacing=-6, labelTextColor="#858a93")

    def line(self, colour: str, name: str) -> pg.PlotDataItem:
        # A pen's width is in the device's pixels, so on a dense screen the default is a hair.
        return self.plot(pen=pg.mkPen(colour, width=self.devicePixelRatioF()), name=name)

    def follow_palette(self) -> None:
        palette = QGuiApplication.palette()
        self.setBackground(palette.base().color())
        for axis in self.themed_axes:
            axis.setPen("#858a93")
            axis.setTextPen(palette.text().color())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "themed_axes" in vars(self):
            self.follow_palette()


class Canvas(Plot):
    """Pans and zooms with square pixels and y downwards. Two can be linked."""

    def __init__(self, name: str, view: pg.ViewBox | None = None, axes: bool = False) -> None:
        super().__init__(name, view=view, pannable=True)
        self.box = self.plotItem.getViewBox()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.box.setAspectLocked()
        self.box.invertY()
        self.box.disableAutoRange()
        self.plotItem.showAxes((axes, False, False, axes))
        self._extent = QRectF(0, 0, 1, 1)
        self._fitted = True
        self._linked: Canvas | None = None
        self.box.sigRangeChangedManually.connect(self._moved)
        self.box.sigResized.connect(lambda: self.fit() if self._fitted else None)

    def show_extent(self, extent: QRectF) -> None:
        self._extent = extent
        self.fit()

    def fit(self) -> None:
        self._fitted = True
        self.box.setRange(self._extent, padding=0.02)

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))
        self._moved()

    def link(self, other: "Canvas") -> None:
        self._linked, other._linked = other, self

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.fit()
        if self._linked:
            self._linked.fit()

    def _moved(self) -> None:
        """The linked canvas shows the same part of its own content, whatever that one's size."""
        self._fitted = False
        if other := self._linked:
            view = self.box.viewRect()
            across, down = other._extent.width() / self._extent.width(), other._extent.height() / self._extent.height()
            target = QRectF(0, 0, view.width() * across, view.height() * across)
            target.moveCenter(QPointF(view.center().x() * across, view.center().y() * down))
            other._fitted = False
            other.box.setRange(target, padding=0)


def to_pixmap(image: Image.Image | np.ndarray) -> QPixmap:
    pixels = np.ascontiguousarray(image)
    height, width, _ = pixels.shape
    return QPixmap.fromImage(QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))


def chains(points: np.ndarray, outlines: list[list[int]]) -> np.ndarray:
    """x and y of several lines as one curve, broken by NaN."""
    return np.concatenate([np.vstack([points[outline], [np.nan, np.nan]]) for outline in outlines]).T
