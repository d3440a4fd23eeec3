"""A video's frame scores. A click or an arrow key opens a frame."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from ganscope.app.gui.plots import FAKE, REAL, Plot
from ganscope.engines.record import Record


class Timeline(Plot):
    frame_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__("Frame scores", "Seconds (click to open a frame)", "Score")
        self.setFixedHeight(120)
        self.setYRange(0, 1, padding=0.1)
        self._times = np.zeros(1)
        self._curve = self.plot(pen=REAL, symbol="o", symbolSize=7, symbolBrush=REAL, symbolPen=None, connect="finite")
        self._cursor = self.addLine(x=0, pen="#858a93")
        self._threshold = self.addLine(y=1, pen=pg.mkPen(FAKE, dash=(4, 3)))
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_record(self, record: Record | None) -> None:
        self.setVisible(bool(record and record.frames))
        if record and record.frames:
            self._times = np.array([frame.seconds for frame in record.frames])
            self._curve.setData(self._times, np.array([frame.score for frame in record.frames], float))
            self._cursor.setValue(record.shown_seconds or 0)
            self._threshold.setValue(record.threshold or 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            self._choose(self._nearest(self._cursor.value()) + step)
        else:
            event.ignore()

    def _clicked(self, event: Any) -> None:
        self._choose(self._nearest(self.plotItem.getViewBox().mapSceneToView(event.scenePos()).x()))

    def _nearest(self, seconds: float) -> int:
        return int(np.abs(self._times - seconds).argmin())

    def _choose(self, index: int) -> None:
        seconds = float(self._times.take(index, mode="clip"))
        self._cursor.setValue(seconds)
        self.frame_chosen.emit(seconds)
