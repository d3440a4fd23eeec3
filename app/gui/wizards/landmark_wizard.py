"""The wizard that trains the landmark SVM from a real and a fake folder."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from ganscope.app.gui.kit.controls import choice
from ganscope.app.gui.wizards.folders_page import FoldersPage
from ganscope.app.gui.wizards.training_wizard import TrainingWizard
from ganscope.trainers.guided import guided_run

_EXPLANATION = "Give a folder of generated faces and one of real faces. Several hundred of each work best."
_ADVICE = """The largest face of each image is used, and a fifth of the images are held back to measure the result.

The locator places the 68 points, and the model will always use the same one. FAN needs its weights from \
Models → Manage models."""


class LandmarkWizard(TrainingWizard):
    def __init__(self, parent: QWidget, models_changed: Callable[[], None]) -> None:
        super().__init__(parent, "Train landmark SVM")
        self.faces = FoldersPage("Faces", _EXPLANATION, "faces", _ADVICE)
        self.locator = choice("Locator", {"dlib: fast on any CPU": "dlib", "FAN: for a GPU": "fan"}, lambda: None)
        self.faces.form.addRow("&Locator", self.locator)
        self.addPage(self.faces)
        self.end_with(self._work, models_changed)

    def _work(self) -> tuple[Any, ...]:
        locator = self.locator.currentData()
        run = guided_run("landmarks", f"My landmarks ({locator})", f"ganscope train landmarks DATA --locator {locator}")
        return "ganscope.trainers.guided:landmarks", self.faces.real.folder, self.faces.fake.folder, locator, run
