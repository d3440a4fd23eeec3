"""The one plot widget that every view builds on, and the colours that they share."""

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy

from ganscope.app.gui.kit.theme import colours

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)

# Each can be seen in both themes.
MARK, FAINT, GREY, REAL, FAKE = "#00e5ff", "#b0b0b0", "#858a93", "#2f80d9", "#e5533d"
SERIES = (REAL, FAKE, "#2aa876", "#b07cd8", "#d9932f", GREY)
HEAT = pg.colormap.get("magma")


class Plot(pg.PlotWidget):
    """Follows the window's theme. `ground` names the theme's colour behind it."""

    def __init__(
        self, name: str, x: str = "", y: str = "", view: pg.ViewBox | None = None, ground: str = "panel"
    ) -> None:
        super().__init__(viewBox=view, enableMenu=False)
        self.setAccessibleName(name)
        # A file dropped on a plot belongs to the window.
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self._ground = ground
        self._key: pg.LegendItem | None = None
        self.themed_axes = [self.plotItem.getAxis(side) for side in ("bottom", "left")]
        small = self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        for axis, text in zip(self.themed_axes, (x, y), strict=True):
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=small, maxTickLevel=1, hideOverlappingLabels=False)
            if text:
                axis.setLabel(text)
        self.follow_theme()

    def legend(self, corner: tuple[int, int] = (-4, 2), columns: int = 1) -> None:
        self._key = self.plotItem.addLegend(offset=corner, colCount=columns, verticalSpacing=-6)
        self.follow_theme()

    def line(self, colour: str, name: str | None = None, dashed: bool = False) -> pg.PlotDataItem:
        # A pen's width is in the device's pixels, so on a dense screen the default is a hair.
        pen = pg.mkPen(colour, width=1.3 * self.devicePixelRatioF(), dash=(4, 3) if dashed else None)
        return self.plot(pen=pen, name=name)

    def follow_theme(self) -> None:
        self.setBackground(getattr(colours(), self._ground))
        for axis in self.themed_axes:
            axis.setPen(GREY)
            axis.setTextPen(colours().muted)
        if self._key is not None:
            self._key.setLabelTextColor(colours().muted)
            for _, text in self._key.items:
                text.setText(text.text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and "themed_axes" in vars(self):
            self.follow_theme()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()


class Canvas(Plot):
    """Pans and zooms with square pixels and y downwards. Several can be linked."""

    def __init__(self, name: str, view: pg.ViewBox | None = None, axes: bool = False, ground: str = "panel") -> None:
        super().__init__(name, view=view, ground=ground)
        self.box = self.plotItem.getViewBox()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.box.setMouseEnabled(True, True)
        self.box.setAspectLocked()
        self.box.invertY()
        self.box.disableAutoRange()
        self.plotItem.showAxes((axes, False, False, axes))
        self._extent = QRectF(0, 0, 1, 1)
        self._fitted = True
        self._linked: list[Canvas] = [self]
        self.box.sigRangeChangedManually.connect(self.lead)
        self.box.sigResized.connect(lambda: self._fit_alone() if self._fitted else None)

    def show_extent(self, extent: QRectF) -> None:
        self._extent = extent
        self._fit_alone()

    def fit(self) -> None:
        for canvas in self._linked:
            canvas._fit_alone()

    def zoom(self, factor: float) -> None:
        self.box.scaleBy((1 / factor, 1 / factor))
        self.lead()

    def link(self, other: "Canvas") -> None:
        linked = list(dict.fromkeys(self._linked + other._linked))
        for canvas in linked:
            canvas._linked = linked

    def follow(self, leader: "Canvas") -> None:
        """Show the same part of this content as the leader shows of its own, whatever their sizes."""
        if leader._fitted:
            self._fit_alone()
            return
        view = leader.box.viewRect()
        across, down = self._extent.width() / leader._extent.width(), self._extent.height() / leader._extent.height()
        target = QRectF(0, 0, view.width() * across, view.height() * across)
        target.moveCenter(QPointF(view.center().x() * across, view.center().y() * down))
        self._fitted = False
        self.box.setRange(target, padding=0)

    def lead(self) -> None:
        self._fitted = False
        for canvas in self._linked:
            if canvas is not self:
                canvas.follow(self)

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.fit()

    def _fit_alone(self) -> None:
        self._fitted = True
        self.box.setRange(self._extent, padding=0.015)


def empty(group: QGraphicsItem) -> None:
    for child in group.childItems():
        group.scene().removeItem(child)


def to_pixmap(image: Image.Image | np.ndarray) -> QPixmap:
    pixels = np.ascontiguousarray(image)
    height, width, _ = pixels.shape
    return QPixmap.fromImage(QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))


def fitted(pixmap: QPixmap, width: int, height: int, ratio: float) -> QPixmap:
    """As large as fits, with as many pixels as a screen of that ratio can show."""
    size = QSize(width, height) * ratio
    scaled = pixmap.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    scaled.setDevicePixelRatio(ratio)
    return scaled


def colour_strip(scale: pg.ColorMap) -> QPixmap:
    """For a legend: the scale from left to right, as it looks over mid-grey."""
    strip = QPixmap(110, 9)
    strip.fill(GREY)
    with QPainter(strip) as painter:
        painter.fillRect(strip.rect(), scale.getGradient(QPointF(0, 0), QPointF(strip.width(), 0)))
    return strip


def chains(points: np.ndarray, outlines: list[list[int]]) -> np.ndarray:
    """x and y of several lines as one curve, broken by NaN."""
    return np.concatenate([np.vstack([points[outline], [np.nan, np.nan]]) for outline in outlines]).T
