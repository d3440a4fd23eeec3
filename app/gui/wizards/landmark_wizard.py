"""The wizard that trains the landmark SVM from a real and a fake folder."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget, QWizardPage

from ganscope.app.gui.kit.controls import choice
from ganscope.app.gui.kit.folder_field import FolderField
from ganscope.app.gui.kit.text import label
from ganscope.app.gui.wizards.training_pages import TrainingPage, TrainingWizard
from ganscope.trainers.guided import guided_run

_ADVICE = """
You can drop a folder on either field. The largest face of each image is used, and a fifth of the images are held back \
to measure the result.

The locator places the 68 points, and the model will always use the same one. FAN needs its weights from \
Models → Manage models."""


class FacesPage(QWizardPage):
    def __init__(self) -> None:
        super().__init__(
            title="Faces",
            subTitle="Choose a folder of real faces and one of generated faces. Several hundred of each work best.",
        )
        self.real, self.fake = FolderField("Folder of real faces"), FolderField("Folder of generated faces")
        self.locator = choice("Locator", {"dlib: fast on any CPU": "dlib", "FAN: for a GPU": "fan"}, lambda: None)
        form = QFormLayout(self)
        for name, widget in (("Real", self.real), ("Generated", self.fake), ("&Locator", self.locator)):
            form.addRow(name, widget)
        form.addRow(label(_ADVICE))
        for field in (self.real, self.fake):
            field.line.textChanged.connect(self.completeChanged)

    def isComplete(self) -> bool:
        return bool(self.real.folder and self.fake.folder) and self.real.folder != self.fake.folder


class LandmarkWizard(TrainingWizard):
    def __init__(self, parent: QWidget, models_changed: Callable[[], None]) -> None:
        super().__init__(parent, "Train landmark SVM")
        self.faces = FacesPage()
        self.addPage(self.faces)
        self.end_with(TrainingPage(self._work, with_pictures=False), models_changed)

    def _work(self) -> tuple[Any, ...]:
        locator = self.faces.locator.currentData()
        run = guided_run("landmarks", f"My landmarks ({locator})", f"ganscope train landmarks DATA --locator {locator}")
        return "ganscope.trainers.guided:landmarks", self.faces.real.folder, self.faces.fake.folder, locator, run
