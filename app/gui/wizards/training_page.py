"""The page that runs a training, and shows whatever it reports: losses, and pictures with their spectra."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWizardPage

from ganscope.app import wording
from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.jobs import JobBar, JobRunner
from ganscope.app.gui.kit.layout import column, holding, row
from ganscope.app.gui.kit.plots import HEAT, SERIES, Plot, fitted, to_pixmap
from ganscope.app.gui.kit.text import label
from ganscope.engines.jobs.progress import Progress
from ganscope.engines.spectrum.display import mean_power

_PANELS = ("Photo", "Its spectrum", "Reconstruction", "Its spectrum")
_PANEL_SIDE = 168
_MOST_POINTS = 2000


class TrainingPage(QWizardPage):
    done = Signal(object)

    def __init__(self, work: Callable[[], tuple[Any, ...]]) -> None:
        super().__init__(
            title="Training",
            subTitle="The main window stays usable. Stopped training resumes from its last checkpoint.",
        )
        self.next_id = -1
        self._complete = False
        self._work = work
        self.job = JobRunner(self)
        self.bar, self.message = JobBar(self.job), label()
        self.toggle = button("Stop", lambda: self.stop() if self.job.running else self._start())
        self.losses = Plot("Losses", "Progress", "Loss")
        self.losses.legend(columns=4)
        self.losses.setXRange(0, 1)
        self._curves: dict[str, pg.PlotDataItem] = {}
        self.points: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.panels = [QLabel(alignment=Qt.AlignmentFlag.AlignCenter) for _ in _PANELS]
        grid = QGridLayout()
        for position, (panel, name) in enumerate(zip(self.panels, _PANELS, strict=True)):
            grid.addWidget(panel, 0, position)
            grid.addWidget(QLabel(name), 1, position, Qt.AlignmentFlag.AlignCenter)
        self._pictures = holding(grid)
        layout = column(
            row(self.message, self.toggle, grow=self.message), self.bar, self.losses, self._pictures, None, parent=self
        )
        layout.setStretchFactor(self.losses, 100)
        self.job.progressed.connect(self._show)
        self.job.failed.connect(self._stopped)
        self.job.finished.connect(self._finished)

    def initializePage(self) -> None:
        self._complete = False
        self.losses.hide()
        self._pictures.hide()
        self._start()

    def cleanupPage(self) -> None:
        self.job.stop()

    def isComplete(self) -> bool:
        return self._complete

    def nextId(self) -> int:
        return self.next_id

    def stop(self) -> None:
        self.job.stop()
        self.bar.hide()
        self._stopped("Stopped.")

    def _start(self) -> None:
        self._since: tuple[float, float] | None = None
        self.points.clear()
        self.toggle.setText("Stop")
        self.toggle.show()
        self.message.setText("Starting…")
        self.bar.restart()
        self.job.start(*self._work())

    def _stopped(self, cause: str) -> None:
        self.message.setText(f"{cause} Resume to go on from the last checkpoint.")
        self.toggle.setText("Resume")

    def _finished(self, result: object) -> None:
        self._complete = True
        self.message.setText("Training is finished.")
        self.toggle.hide()
        self.completeChanged.emit()
        self.done.emit(result)

    def _show(self, event: Progress) -> None:
        now = time.monotonic()
        self._since = self._since or (now, event.share)
        seconds, gained = now - self._since[0], event.share - self._since[1]
        left = (
            f"About {wording.duration_text(seconds / gained * (1 - event.share))} left."
            if seconds > 8 and gained > 0
            else "Measuring the pace…"
        )
        self.message.setText(left)
        for name, loss in event.losses.items():
            if name not in self._curves:
                self._curves[name] = self.losses.line(SERIES[len(self._curves) % len(SERIES)], name)
            self.losses.show()
            self.points[name].append((event.share, loss))
            if len(self.points[name]) > _MOST_POINTS:
                del self.points[name][::2]
            self._curves[name].setData(np.array(self.points[name]))
        if event.preview:
            self._pictures.show()
            pictures = [picture for pixels in event.preview for picture in (pixels, _spectrum_picture(pixels))]
            for panel, picture in zip(self.panels, pictures, strict=True):
                panel.setPixmap(fitted(to_pixmap(picture), _PANEL_SIDE, _PANEL_SIDE, self.devicePixelRatioF()))


def _spectrum_picture(pixels: np.ndarray) -> np.ndarray:
    power = mean_power(Image.fromarray(pixels))
    return HEAT.map(np.interp(power.decibels, power.levels(), (0, 1)))[..., :3]
