"""The wizard that trains a detector from a folder of real photos."""

import shlex
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFormLayout, QLabel, QPlainTextEdit, QWidget, QWizardPage

from ganscope.app.gui.kit.controls import check_box, choice
from ganscope.app.gui.kit.folder_field import FolderField
from ganscope.app.gui.kit.jobs import JobBar, JobRunner
from ganscope.app.gui.kit.layout import column, holding
from ganscope.app.gui.kit.plots import to_pixmap
from ganscope.app.gui.kit.preferences import remember, remembered
from ganscope.app.gui.kit.text import label
from ganscope.app.gui.wizards.training_wizard import TrainingWizard
from ganscope.app.wording import duration_text
from ganscope.engines.files import printable
from ganscope.engines.settings import DEVICES
from ganscope.trainers.data.survey import Survey
from ganscope.trainers.guided import guided_run, has_unfinished
from ganscope.trainers.presets import PRESETS, UPSAMPLERS, Recipe, preset

_SIMULATORS = {
    "AutoGAN: for GANs, trained here on your photos": "autogan",
    "Autoencoder: for today's generators, a download": "autoencoder",
}
_PRESETS = {
    "quick": "Quick: several small simulators, in minutes",
    "thorough": "Thorough: more simulators, trained for longer",
    "paper": "Paper: the full AutoGAN and ResNet-34, for a GPU",
}
_UPSAMPLERS = {
    "transposed": "Transposed convolution (CycleGAN, pix2pix)",
    "nearest": "Nearest neighbour (PGGAN, GauGAN)",
    "bilinear": "Bilinear (StyleGAN)",
    "pixel-shuffle": "Pixel shuffle (super-resolution)",
    "filtered": "Filtered (like StyleGAN2)",
}
_THUMBNAILS_A_ROW = 8


def _usual_upsamplers(name: str) -> tuple[str, ...]:
    simulation = PRESETS[name].simulation
    return simulation.upsamplers if simulation else ()


class PhotosPage(QWizardPage):
    def __init__(self) -> None:
        super().__init__(
            title="Real photos",
            subTitle="Choose or drop a folder of photos that you know are real. A few hundred varied ones work best.",
        )
        self.setAcceptDrops(True)
        self.survey: Survey | None = None
        self.folder = FolderField("Folder of real photos")
        self.job = JobRunner(self)
        self.bar, self.summary, self.thumbnails = JobBar(self.job), label(), QLabel()
        self.skipped = QPlainTextEdit(readOnly=True, placeholderText="Skipped files are listed here, with the reason.")
        self.skipped.setAcceptDrops(False)
        column(self.folder, self.bar, self.thumbnails, self.summary, self.skipped, parent=self, grow=self.skipped)
        self.bar.hide()
        self.folder.chosen.connect(self._look)
        self.job.finished.connect(self._show)
        self.job.failed.connect(self.summary.setText)

    def isComplete(self) -> bool:
        return self.survey is not None and self.survey.refusal is None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.folder.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.folder.dropEvent(event)

    def _look(self) -> None:
        self.survey = None
        for widget in (self.summary, self.thumbnails, self.skipped):
            widget.clear()
        self.completeChanged.emit()
        self.bar.restart()
        self.job.start("ganscope.trainers.data.survey:survey_folder", self.folder.folder)

    def _show(self, survey: Survey) -> None:
        self.survey = survey
        counts = f"{len(survey.usable):,} photos are usable and {len(survey.skipped):,} were skipped."
        self.summary.setText("\n".join([survey.refusal or counts, *survey.advice]))
        self.skipped.setPlainText("\n".join(f"{name}: {cause}" for name, cause in survey.skipped))
        if across := min(len(survey.thumbnails), _THUMBNAILS_A_ROW):
            starts = range(0, len(survey.thumbnails) - across + 1, across)
            self.thumbnails.setPixmap(
                to_pixmap(np.vstack([np.hstack(survey.thumbnails[start : start + across]) for start in starts]))
            )
        self.completeChanged.emit()


class OptionsPage(QWizardPage):
    def __init__(self, photos: PhotosPage) -> None:
        super().__init__(
            title="Options",
            subTitle="A simulator redraws your photos as a generator would, and the detector learns the difference.",
        )
        self._photos = photos
        self._refused = False
        self.simulator = choice("Simulator", _SIMULATORS, self._follow_simulator)
        self.preset = choice("Preset", {_PRESETS[name]: name for name in PRESETS}, self._follow_preset)
        self.device = choice("Device", DEVICES, self._estimate)
        self.upsamplers = {
            name: check_box(_UPSAMPLERS[name], name in _usual_upsamplers("quick")) for name in UPSAMPLERS
        }
        for box in self.upsamplers.values():
            box.clicked.connect(lambda: self._estimate())
        self.estimate = label(bold=True)
        self._upsampler_list = holding(column(*self.upsamplers.values()))
        self._form = QFormLayout()
        self._form.addRow("&Simulator", self.simulator)
        self._form.addRow("&Preset", self.preset)
        self._form.addRow("Up-samplers", self._upsampler_list)
        self._form.addRow("&Device", self.device)
        column(self._form, self.estimate, None, parent=self)
        self.job = JobRunner(self)
        self.job.finished.connect(self._show_estimate)
        self.job.failed.connect(self._refuse)

    @property
    def chosen(self) -> list[Any]:
        return [name for name, box in self.upsamplers.items() if box.isChecked()]

    @property
    def by_autoencoder(self) -> bool:
        return self.simulator.currentData() == "autoencoder"

    @property
    def recipe(self) -> Recipe:
        return preset(self.preset.currentData(), self.chosen)

    def initializePage(self) -> None:
        self._estimate()

    def isComplete(self) -> bool:
        return (self.by_autoencoder or bool(self.chosen)) and not self._refused

    def validatePage(self) -> bool:
        self.job.stop()
        return True

    def _follow_simulator(self) -> None:
        """The autoencoder comes trained, so it has nothing to choose."""
        for field in (self.preset, self._upsampler_list):
            self._form.setRowVisible(field, not self.by_autoencoder)
        self._estimate()

    def _follow_preset(self) -> None:
        for name, box in self.upsamplers.items():
            box.setChecked(name in _usual_upsamplers(self.preset.currentData()))
        self._estimate()

    def _estimate(self) -> None:
        self._refused = False
        self.job.stop()
        self.estimate.setText("Timing this machine…" if self.isComplete() else "Choose at least one up-sampler.")
        if self.by_autoencoder:
            self.job.start(
                "ganscope.trainers.simulators.autoencoder_lesson:estimate_seconds", self.device.currentText()
            )
        elif self.chosen and self._photos.survey:
            self.job.start(
                "ganscope.trainers.spectrum.estimate:estimate_seconds",
                self._photos.survey.usable,
                self.recipe,
                self.device.currentText(),
            )
        self.completeChanged.emit()

    def _show_estimate(self, estimate: tuple[float, str]) -> None:
        self.estimate.setText(
            f"About {duration_text(estimate[0])} on this machine's {estimate[1]}, judging by a few timed steps."
        )

    def _refuse(self, cause: str) -> None:
        self._refused = True
        self.estimate.setText(cause)
        self.completeChanged.emit()


class SimulatorWizard(TrainingWizard):
    def __init__(self, parent: QWidget, models_changed: Callable[[], None]) -> None:
        super().__init__(parent, "Train simulator from real photos")
        self.photos = PhotosPage()
        self.choices = OptionsPage(self.photos)
        self.addPage(self.photos)
        self.addPage(self.choices)
        self.end_with(self._work, models_changed)
        if has_unfinished("simulator"):
            self.photos.setSubTitle(
                "An earlier training did not finish. With the same folder and options, it resumes from its last checkpoint."
            )
            self.choices.preset.setCurrentIndex(max(0, self.choices.preset.findData(remembered("wizard/preset"))))
            for name, box in self.choices.upsamplers.items():
                box.setChecked(name in remembered("wizard/upsamplers").split())
            self.photos.folder.choose(remembered("wizard/folder"))

    def _work(self) -> tuple[Any, ...]:
        assert self.photos.survey and self.photos.folder.folder
        folder, photos, device = self.photos.folder.folder, self.photos.survey.usable, self.choices.device.currentText()
        command = f"ganscope train simulator {shlex.quote(printable(folder))}"
        if self.choices.by_autoencoder:
            name, command = f"{printable(folder.name)} (autoencoder)", f"{command} --simulator autoencoder"
            return "ganscope.trainers.guided:autoencoder", photos, guided_run("autoencoder", name, command, device)
        name, upsamplers = self.choices.preset.currentData(), self.choices.chosen
        for key, value in (("folder", str(folder)), ("preset", name), ("upsamplers", " ".join(upsamplers))):
            remember(f"wizard/{key}", value)
        command += f" --preset {name} --upsamplers {','.join(upsamplers)}"
        run = guided_run("simulator", f"{printable(folder.name)} ({name})", command, device)
        return "ganscope.trainers.guided:simulator", photos, self.choices.recipe, run
