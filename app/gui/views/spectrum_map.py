"""One centred log spectrum, with its peaks ringed."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal

from ganscope.app.gui.kit.plots import FAINT, HEAT, MARK, Canvas, empty
from ganscope.engines.record import Peak
from ganscope.engines.spectrum.display import TICKS, Mark, Power, marks

_LEFT_AXIS, _BOTTOM_AXIS = 30, 15
# Made once, since each new pen has its symbol drawn anew.
_PEAK = {"symbol": "o", "size": 14, "pen": pg.mkPen(MARK, width=1.6)}
_NO_PEAK = {"symbol": "o", "size": 14, "pen": pg.mkPen(255, 255, 255, 130)}
_JPEG_GRID = {"symbol": "s", "size": 8, "pen": pg.mkPen(FAINT)}


class SpectrumMap(Canvas):
    """Positions run from 0 to 1 as a peak's do, and are labelled in cycles a pixel."""

    pointed_at = Signal(str)
    sides_width = _LEFT_AXIS

    def __init__(self, name: str) -> None:
        super().__init__(name, axes=True)
        self.power: Power | None = None
        for axis in self.themed_axes:
            axis.setTicks([list(TICKS.items())])
            axis.setStyle(tickLength=0, tickTextOffset=0)
        self.themed_axes[0].setHeight(_BOTTOM_AXIS)
        self.themed_axes[1].setWidth(_LEFT_AXIS)
        self.picture = pg.ImageItem(colorMap=HEAT)
        self.rings = pg.ScatterPlotItem(brush=None)
        self.decoder_grid = pg.ScatterPlotItem(symbol="d", size=11, pen=pg.mkPen("#7CFC9A", width=1.4), brush=None)
        self.labels = pg.ItemGroup()
        for item in (self.picture, self.rings, self.decoder_grid, self.labels):
            self.addItem(item)
        self.show_extent(QRectF(-0.025, -0.025, 1.05, 1.05))
        self.scene().sigMouseMoved.connect(self._read_out)
        self.blank()

    def follow_theme(self) -> None:
        super().follow_theme()
        for axis in self.themed_axes:
            axis.setPen(0, 0, 0, 0)

    def resizeEvent(self, event: Any) -> None:
        """Spare room goes outside the axes, so that their labels stay beside the square."""
        super().resizeEvent(event)
        if "themed_axes" in vars(self):
            spare = (self.width() - self.sides_width) - (self.height() - _BOTTOM_AXIS)
            self.plotItem.layout.setContentsMargins(0, 0, max(0, spare), max(0, -spare))

    def blank(self) -> None:
        self.power = None
        self.box.childGroup.hide()

    def show_power(self, power: Power, peaks: list[Peak]) -> None:
        self.power = power
        size = len(power.half)
        self.picture.setImage(power.decibels, levels=power.levels())
        self.picture.setRect(QRectF(-0.5 / size, -0.5 / size, 1 + 1 / size, 1 + 1 / size))
        places = marks([peak for peak in peaks if peak.kind != "sixteenth"])
        self._ring([mark for mark in places if mark.prominence_db is not None or mark.kind == "quarter"])
        self.decoder_grid.setData(
            [{"pos": place} for peak in peaks if peak.kind == "sixteenth" for place in _twins(peak)]
        )
        self.box.childGroup.show()

    def _ring(self, shown: list[Mark]) -> None:
        self.rings.setData([_spot(mark) for mark in shown])
        empty(self.labels)
        for mark in shown:
            # The spectrum is symmetric, so figures on one half say everything and leave the other half clear.
            if mark.kind != "eighth" and mark.prominence_db is not None and (mark.y, mark.x) < (0.5, 0.5):
                anchor = (mark.x if mark.x in (0, 1) else 0.5, -0.5)
                text = pg.TextItem(f"+{mark.prominence_db:.0f}", color=MARK, anchor=anchor, fill=(0, 0, 0, 150))
                text.setFont(self.themed_axes[0].style["tickFont"])
                text.textItem.document().setDocumentMargin(1)
                text.updateTextPos()
                text.setPos(mark.x, mark.y)
                text.setParentItem(self.labels)

    def _read_out(self, position: Any) -> None:
        point = self.box.mapSceneToView(position)
        if self.power and 0 <= point.x() <= 1 and 0 <= point.y() <= 1:
            size = len(self.power.half)
            x, y = round(point.x() * size), round(point.y() * size)
            across, down = x / size - 0.5, y / size - 0.5
            period = f"period {1 / math.hypot(across, down):.1f} px" if across or down else "the mean"
            decibels = self.power.decibels[y, x]
            self.pointed_at.emit(f"{across:+.3f}, {down:+.3f} cycles a pixel · {period} · {decibels:.1f} dB")

    def leaveEvent(self, event: Any) -> None:
        super().leaveEvent(event)
        self.pointed_at.emit("")


def _twins(peak: Peak) -> set[tuple[float, float]]:
    return {(peak.x, peak.y), (1 - peak.x, 1 - peak.y)}


def _spot(mark: Mark) -> dict[str, Any]:
    look = _JPEG_GRID if mark.kind == "eighth" else _NO_PEAK if mark.prominence_db is None else _PEAK
    return {"pos": (mark.x, mark.y), **look}
