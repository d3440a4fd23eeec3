"""The centred log spectrum, with its peaks, its controls and its profiles."""

import math
from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QSlider, QWidget

from ganscope.app.gui.jobs import Background
from ganscope.app.gui.plots import FAINT, FAKE, HEAT, MARK, REAL, THIRD, Canvas, Plot
from ganscope.app.gui.widgets import OneLine, choice, column, label, row, toggle
from ganscope.engines.record import Peak
from ganscope.engines.spectrum.display import CHANNELS, TICKS, Power, marks

# Given a channel and whether to use the residual.
PowerSource = Callable[[str, bool], Power]
_KEY = "○ up-sampling   □ JPEG's grid   +n: a peak, in dB"


class SpectrumView(QWidget):
    def __init__(self, background: Background, profiles: bool = True) -> None:
        super().__init__()
        self.power: Power | None = None
        self._background = background
        self._source: PowerSource | None = None
        self._peaks: list[Peak] | None = None
        self.channel = choice("Channel", {name: name for name in CHANNELS}, self._request)
        self.residual = toggle("Noise only", "Remove the scene, so that faint peaks stand out", self._request)
        self.contrast = QSlider(Qt.Orientation.Horizontal)
        self.contrast.setRange(0, 100)
        self.contrast.setValue(50)
        self.contrast.setAccessibleName("Contrast")
        self.contrast.valueChanged.connect(lambda: self._set_levels())
        self.canvas = Canvas("Spectrum", axes=True)
        for axis in self.canvas.themed_axes:
            axis.setTicks([list(TICKS.items())])
        self.picture = pg.ImageItem()
        self.rings = pg.ScatterPlotItem(brush=None)
        self.labels = pg.ItemGroup()
        for item in (self.picture, self.rings, self.labels):
            self.canvas.addItem(item)
        self._bar = pg.ColorBarItem(colorMap=HEAT, interactive=False, width=10, colorMapMenu=False)
        self._bar.setImageItem(self.picture, insert_in=self.canvas.plotItem)
        self._bar.axis.setWidth(30)
        self.canvas.themed_axes.append(self._bar.axis)
        self.canvas.follow_palette()
        self.canvas.show_extent(QRectF(-0.03, -0.03, 1.06, 1.06))
        self.canvas.scene().sigMouseMoved.connect(self._read_out)
        self.caption, self.readout = OneLine(), OneLine()
        self.profile_plot = Plot("Profiles", "Cycles a pixel", "dB")
        self.profile_plot.legend(columns=3)
        self.profile_plot.setFixedHeight(140)
        self.profile_plot.themed_axes[0].setTicks(
            [[(0, "0"), (0.125, "1/8"), (0.25, "1/4"), (0.375, "3/8"), (0.5, "1/2")]]
        )
        self.profile_plot.setXRange(0, 0.5)
        self.curves = {
            name: self.profile_plot.line(colour, name)
            for name, colour in (("Radial", REAL), ("Horizontal", FAKE), ("Vertical", THIRD))
        }
        controls = row(self.channel, self.residual, label("Contrast"), self.contrast, grow=self.contrast)
        column(
            controls,
            self.caption,
            self.canvas,
            label(_KEY, scale=0.9),
            self.readout,
            self.profile_plot,
            parent=self,
            grow=self.canvas,
        )
        self.profile_plot.setVisible(profiles)
        self.clear("")

    def clear(self, message: str) -> None:
        self._source = None
        self._background.forget(f"spectrum {id(self)}")
        self._blank(message)

    def show_source(self, caption: str, source: PowerSource, peaks: list[Peak] | None = None) -> None:
        """`peaks` are the engine's own; without them, the shown spectrum is measured."""
        self._title, self._source, self._peaks = caption, source, peaks
        self._request()

    def _blank(self, message: str) -> None:
        self.power = None
        self.caption.setText(message)
        self.readout.clear()
        self.canvas.box.childGroup.hide()
        for curve in self.curves.values():
            curve.clear()

    def _request(self) -> None:
        if source := self._source:
            channel, residual = self.channel.currentText(), self.residual.isChecked()
            self._background.run(f"spectrum {id(self)}", lambda: source(channel, residual), self._show, self._blank)

    def _show(self, power: Power) -> None:
        self.power = power
        size = len(power.half)
        self.picture.setImage(power.decibels, autoLevels=False)
        self.picture.setRect(QRectF(-0.5 / size, -0.5 / size, 1 + 1 / size, 1 + 1 / size))
        self._set_levels()
        self._mark(power.peaks() if self._peaks is None else self._peaks)
        for name, (frequency, decibels) in power.profiles().items():
            self.curves[name].setData(frequency, decibels)
        self.canvas.box.childGroup.show()
        self.caption.setText(f"{self._title}: {power.tiles} tile{'s' * (power.tiles > 1)} of {size} px, in dB")

    def _set_levels(self) -> None:
        if self.power:
            self._bar.setLevels(self.power.levels(self.contrast.value() / 100))

    def _mark(self, peaks: list[Peak]) -> None:
        for old in self.labels.childItems():
            self.canvas.scene().removeItem(old)
        shown = [mark for mark in marks(peaks) if mark.prominence_db is not None or mark.kind == "quarter"]
        pens = {"peak": pg.mkPen(MARK, width=1.6), "none": pg.mkPen(255, 255, 255, 130), "grid": pg.mkPen(FAINT)}
        self.rings.setData(
            [mark.x for mark in shown],
            [mark.y for mark in shown],
            symbol=["s" if mark.kind == "eighth" else "o" for mark in shown],
            size=[10 if mark.kind == "eighth" else 17 for mark in shown],
            pen=[
                pens["grid" if mark.kind == "eighth" else "none" if mark.prominence_db is None else "peak"]
                for mark in shown
            ],
            brush=pg.mkBrush(None),
        )
        for mark in (mark for mark in shown if mark.kind != "eighth" and mark.prominence_db is not None):
            anchor = (0 if mark.x == 0 else 1 if mark.x == 1 else 0.5, 1.6 if mark.y == 1 else -0.6)
            text = pg.TextItem(f"+{mark.prominence_db:.0f}", color=MARK, anchor=anchor, fill=(0, 0, 0, 150))
            text.textItem.document().setDocumentMargin(1)
            text.updateTextPos()
            text.setPos(mark.x, mark.y)
            text.setParentItem(self.labels)

    def _read_out(self, position: Any) -> None:
        point = self.canvas.box.mapSceneToView(position)
        if self.power and 0 <= point.x() <= 1 and 0 <= point.y() <= 1:
            size = len(self.power.half)
            x, y = round(point.x() * size), round(point.y() * size)
            across, down = x / size - 0.5, y / size - 0.5
            period = f"period {1 / math.hypot(across, down):.1f} px" if across or down else "the mean"
            self.readout.setText(
                f"{across:+.3f}, {down:+.3f} cycles/px · {period} · {self.power.decibels[y, x]:.1f} dB"
            )
