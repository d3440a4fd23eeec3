"""Long work in a process of its own, as signals, a progress bar and a dialog."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.layout import DIALOG_MARGIN, column, row
from ganscope.app.gui.kit.text import label
from ganscope.engines.jobs.process import Failed, Finished, JobProcess
from ganscope.engines.jobs.progress import Progress


class JobRunner(QObject):
    """One `JobProcess` at a time, as signals."""

    progressed = Signal(object)
    finished = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process: JobProcess | None = None
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        return self._process is not None

    def start(self, work: str, *arguments: object) -> None:
        self.stop()
        self._process = JobProcess(work, *arguments)
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        if self._process:
            self._process.stop()
            self._process = None

    def _poll(self) -> None:
        for event in self._process.events() if self._process else ():
            if isinstance(event, Progress):
                self.progressed.emit(event)
                continue
            self.stop()
            if isinstance(event, Finished):
                self.finished.emit(event.result)
            elif isinstance(event, Failed):
                self.failed.emit(event.cause)


class JobBar(QProgressBar):
    """Shows a job's progress while it runs."""

    def __init__(self, job: JobRunner) -> None:
        super().__init__(minimum=0, maximum=0)
        job.progressed.connect(self._show)
        job.finished.connect(self.hide)
        job.failed.connect(self.hide)

    def restart(self) -> None:
        self.setRange(0, 0)
        self.show()

    def _show(self, event: Progress) -> None:
        self.setMaximum(1000 if event.total else 0)
        self.setValue(round(1000 * event.share))
        self.setFormat(f"{event.stage}: %p%")


class JobDialog(QDialog):
    """Runs a job beside the window, which stays usable."""

    def __init__(
        self, parent: QWidget, title: str, done: Callable[[Any], object], work: str, *arguments: object
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.job = JobRunner(self)
        self.message = label(f"{title}…")
        self._cancel = button("Cancel", self.reject)
        column(self.message, JobBar(self.job), row(None, self._cancel), parent=self, margin=DIALOG_MARGIN)
        self.job.failed.connect(self._fail)
        self.job.finished.connect(self.accept)
        self.job.finished.connect(done)
        self.finished.connect(self.job.stop)
        self.finished.connect(self.deleteLater)
        self.job.start(work, *arguments)
        self.show()

    def _fail(self, cause: str) -> None:
        self.message.setText(cause)
        self._cancel.setText("Close")
