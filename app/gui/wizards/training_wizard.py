"""What the wizards share: after their own pages come the training, and the page that fits its result."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget, QWizard

from ganscope.app.gui.kit.jobs import JobRunner
from ganscope.app.gui.wizards.lesson_page import LessonPage
from ganscope.app.gui.wizards.results_page import ResultsPage
from ganscope.app.gui.wizards.training_page import TrainingPage
from ganscope.trainers.backbone.lessons import Taught
from ganscope.trainers.guided import Trained


class TrainingWizard(QWizard):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOption(QWizard.WizardOption.NoBackButtonOnLastPage)
        self.setButtonText(QWizard.WizardButton.FinishButton, "Save")
        self.resize(760, min(600, parent.height()))

    def end_with(self, work: Callable[[], tuple[Any, ...]], models_changed: Callable[[], None]) -> None:
        """`work` gives the job's name and arguments."""
        self.page(self.pageIds()[-1]).setButtonText(QWizard.WizardButton.NextButton, "Start training")
        self.training = TrainingPage(work)
        self.results, self.lesson = ResultsPage(models_changed), LessonPage(models_changed)
        self.lesson.setButtonText(QWizard.WizardButton.CancelButton, "Discard")
        self.addPage(self.training)
        self._results_id, self._lesson_id = self.addPage(self.results), self.addPage(self.lesson)
        self.training.next_id = self._results_id
        self.training.done.connect(self._show_result)
        self.finished.connect(self._end)

    def _show_result(self, result: Trained | Taught) -> None:
        if isinstance(result, Taught):
            self.lesson.show_result(result)
            self.training.next_id = self._lesson_id
        else:
            self.results.show_result(result)
        self.next()

    def _end(self) -> None:
        for job in self.findChildren(JobRunner):
            job.stop()
        self.lesson.discard()
