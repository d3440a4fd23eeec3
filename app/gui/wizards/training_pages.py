"""The pages that both wizards end with: training, and its results."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QGridLayout, QLabel, QLineEdit, QWidget, QWizard, QWizardPage

from ganscope.app import wording
from ganscope.app.gui.kit.controls import button, check_box
from ganscope.app.gui.kit.jobs import JobBar, JobRunner
from ganscope.app.gui.kit.layout import column, row
from ganscope.app.gui.kit.plots import GREY, HEAT, REAL, SERIES, Plot, to_pixmap
from ganscope.app.gui.kit.text import facts, label, markup_label
from ganscope.engines.jobs.progress import Progress
from ganscope.engines.models import store as model_store
from ganscope.engines.models.file import Model
from ganscope.engines.spectrum.display import mean_power
from ganscope.trainers.guided import Trained

_PANELS = ("Photo", "Its spectrum", "Reconstruction", "Its spectrum")
_PANEL_SIDE = 144
_MOST_POINTS = 2000


class TrainingPage(QWizardPage):
    def __init__(self, work: Callable[[], tuple[Any, ...]], with_pictures: bool) -> None:
        """`work` gives the job's name and arguments."""
        super().__init__(
            title="Training",
            subTitle="The main window stays usable. Stopped training resumes from its last checkpoint.",
        )
        self.trained: Trained | None = None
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
        live = QWidget()
        grid = QGridLayout()
        grid.setRowMinimumHeight(0, _PANEL_SIDE)
        for position, (panel, name) in enumerate(zip(self.panels, _PANELS, strict=True)):
            grid.addWidget(panel, 0, position)
            grid.addWidget(QLabel(name), 1, position, Qt.AlignmentFlag.AlignCenter)
        column(self.losses, grid, parent=live, grow=self.losses)
        column(
            row(self.message, self.toggle, grow=self.message),
            self.bar,
            live if with_pictures else None,
            parent=self,
            grow=live,
        )
        self._live = live
        self.job.progressed.connect(self._show)
        self.job.failed.connect(self._stopped)
        self.job.finished.connect(self._finished)

    def initializePage(self) -> None:
        self.trained = None
        self._start()

    def cleanupPage(self) -> None:
        self.job.stop()

    def isComplete(self) -> bool:
        return self.trained is not None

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

    def _finished(self, trained: Trained) -> None:
        self.trained = trained
        self.message.setText("Training is finished.")
        self.toggle.hide()
        self.completeChanged.emit()
        self.wizard().next()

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
            self.points[name].append((event.share, loss))
            if len(self.points[name]) > _MOST_POINTS:
                del self.points[name][::2]
            self._curves[name].setData(np.array(self.points[name]))
        if event.preview:
            pictures = [picture for pixels in event.preview for picture in (pixels, _spectrum_picture(pixels))]
            for panel, picture in zip(self.panels, pictures, strict=True):
                panel.setPixmap(
                    to_pixmap(picture).scaledToHeight(_PANEL_SIDE, Qt.TransformationMode.SmoothTransformation)
                )


def _spectrum_picture(pixels: np.ndarray) -> np.ndarray:
    power = mean_power(Image.fromarray(pixels))
    return HEAT.map(np.interp(power.decibels, power.levels(), (0, 1)))[..., :3]


class ResultsPage(QWizardPage):
    def __init__(self, training: TrainingPage, models_changed: Callable[[], None]) -> None:
        super().__init__(
            title="Results",
            subTitle="Measured on images that were held back from the start. Brackets give 95% intervals.",
        )
        self._training, self._models_changed = training, models_changed
        self._model: Model | None = None
        self.roc = Plot("ROC curve", "False alarms", "Detections")
        self.roc.setRange(xRange=(0, 1), yRange=(0, 1))
        self.roc.plot([0, 1], [0, 1], pen=pg.mkPen(GREY, dash=(4, 4)))
        self.curve = self.roc.plot(pen=pg.mkPen(REAL, width=2))
        self.summary, self.caution = markup_label(), label(bold=True)
        self.name = QLineEdit()
        self.name.textChanged.connect(self.completeChanged)
        self.use = check_box("&Use this model from now on")
        form = QFormLayout()
        form.addRow("&Name", self.name)
        column(self.roc, self.summary, self.caution, form, self.use, parent=self, grow=self.roc)

    def initializePage(self) -> None:
        trained = self._training.trained
        assert trained
        self._model = trained.model
        self.curve.setData(*trained.roc)
        figures = {
            "AUROC": f"{trained.auroc:.3f}" if trained.auroc else "not measured",
            "False alarms": wording.share_text(*trained.false_alarms),
            "Detections": wording.share_text(*trained.detections),
        }
        self.summary.setText(facts(figures.items()))
        self.caution.setText(wording.SIMULATED_CAUTION if trained.model.card.simulated_fakes_only else "")
        self.name.setText(trained.model.card.name)

    def isComplete(self) -> bool:
        return bool(self.name.text().strip())

    def validatePage(self) -> bool:
        assert self._model
        self._model = model_store.rename_model(self._model, self.name.text().strip())
        if self.use.isChecked():
            model_store.choose_model(self._model)
        self._models_changed()
        return True


class TrainingWizard(QWizard):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOption(QWizard.WizardOption.NoBackButtonOnLastPage)
        self.setButtonText(QWizard.WizardButton.FinishButton, "Save")
        self.resize(760, 600)
        self.finished.connect(self._stop_jobs)

    def end_with(self, training: TrainingPage, models_changed: Callable[[], None]) -> None:
        self.page(self.pageIds()[-1]).setButtonText(QWizard.WizardButton.NextButton, "Start training")
        self.training, self.results = training, ResultsPage(training, models_changed)
        self.addPage(self.training)
        self.addPage(self.results)

    def _stop_jobs(self) -> None:
        for job in self.findChildren(JobRunner):
            job.stop()
