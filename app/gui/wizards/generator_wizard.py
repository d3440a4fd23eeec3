"""The wizard that teaches the models one more generator, from examples of it."""

import shlex
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from ganscope.app.gui.wizards.folders_page import FoldersPage
from ganscope.app.gui.wizards.training_wizard import TrainingWizard
from ganscope.engines.files import printable
from ganscope.trainers.backbone.lessons import LEAST_EXAMPLES, LEAST_REALS
from ganscope.trainers.guided import guided_run

_EXPLANATION = f"Give {LEAST_EXAMPLES} or more pictures that one generator made, and {LEAST_REALS} or more real photos."
_ADVICE = """Choose real photos like the examples in subject, size and handling. Otherwise it learns those differences \
and not the generator, and the figures will look better than they are.

What is taught works beside the models in use. You see its measured gain and false alarms before anything is saved."""


class GeneratorWizard(TrainingWizard):
    def __init__(self, parent: QWidget, models_changed: Callable[[], None]) -> None:
        super().__init__(parent, "Teach it a generator")
        self.folders = FoldersPage("Examples", _EXPLANATION, "pictures", _ADVICE)
        self.addPage(self.folders)
        self.resize(self.width(), 440)
        self.end_with(self._work, models_changed)

    def _work(self) -> tuple[Any, ...]:
        examples, reals = self.folders.fake.folder, self.folders.real.folder
        assert examples and reals
        command = shlex.join(["ganscope", "train", "generator", printable(examples), printable(reals)])
        return (
            "ganscope.trainers.guided:teach",
            examples,
            reals,
            guided_run("generator", printable(examples.name), command),
        )
