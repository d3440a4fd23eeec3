"""A video's frame scores and its named spans. A click or an arrow key opens a frame."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from ganscope.app.gui.kit.plots import FAKE, GREY, REAL, Plot
from ganscope.app.gui.kit.theme import outcome_colour
from ganscope.app.gui.views.layers import NamedRegion
from ganscope.engines.record import Record

_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Timeline(Plot):
    frame_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__("Frame scores", y="Score")
        self.setToolTip("Each sampled frame's score, by seconds. Click to open a frame, or step with , and .")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(96)
        self.setYRange(0, 1, padding=0.1)
        self.themed_axes[1].setTicks([[(0, "0"), (1, "1")]])
        self.themed_axes[0].tickStrings = lambda values, *_: [f"{value:g} s" for value in values]
        self.spans: list[pg.LinearRegionItem] = []
        self._times = np.zeros(1)
        self._curve = self.plot(pen=REAL, symbol="o", symbolSize=6, symbolBrush=REAL, symbolPen=None, connect="finite")
        self._cursor = self.addLine(x=0, pen=pg.mkPen(GREY, width=2))
        self._threshold = self.addLine(y=1, pen=pg.mkPen(FAKE, dash=(4, 3)))
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_record(self, record: Record | None, regions: list[NamedRegion]) -> None:
        self.setVisible(bool(record and record.frames))
        if record and record.frames:
            self._times = np.array([frame.seconds for frame in record.frames])
            self._curve.setData(self._times, np.array([frame.score for frame in record.frames], float))
            self._threshold.setValue(record.threshold or 1)
            self._shade([named for named in regions if named.region.kind == "span"])

    def point_at(self, seconds: float | None) -> None:
        self._cursor.setValue(seconds or 0)

    def step(self, frames: int) -> None:
        if self.isVisible():
            self._choose(self._nearest(self._cursor.value()) + frames)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(Qt.Key(event.key())):
            self.step(step)
        else:
            event.ignore()

    def _shade(self, spans: list[NamedRegion]) -> None:
        for old in self.spans:
            self.removeItem(old)
        self.spans = []
        for named in spans:
            colour = outcome_colour(named.region.verdict or "")
            colour.setAlpha(50)
            seconds = named.region.from_seconds, named.region.to_seconds
            self.spans.append(pg.LinearRegionItem(seconds, brush=colour, pen=colour, movable=False))
            pg.InfLineLabel(self.spans[-1].lines[0], named.symbol, position=0.2, color=GREY, anchors=[(0, 0.5)] * 2)
            self.addItem(self.spans[-1])

    def _clicked(self, event: Any) -> None:
        self._choose(self._nearest(self.plotItem.getViewBox().mapSceneToView(event.scenePos()).x()))

    def _nearest(self, seconds: float) -> int:
        return int(np.abs(self._times - seconds).argmin())

    def _choose(self, index: int) -> None:
        self.frame_chosen.emit(float(self._times.take(index, mode="clip")))
