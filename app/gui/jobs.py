"""Background work for views. Every result and every failure comes back on the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from ganscope.app.gui.widgets import button, column, label, row
from ganscope.engines.jobs.process import Failed, Finished, JobProcess
from ganscope.engines.jobs.progress import Progress
from ganscope.engines.problems import explain


class Background(QObject):
    """A thread for short work, on which a newer request replaces an older one of the same name."""

    failed = Signal(str)
    _ended = Signal(str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, thread_name_prefix="view")
        self._latest: dict[str, tuple[Future[Any], Callable[[Any], object], Callable[[str], object]]] = {}
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._latest)

    def run(
        self,
        name: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        self.forget(name)
        if not self._closed:
            future = self._executor.submit(work)
            self._latest[name] = future, done, failed or self.failed.emit
            future.add_done_callback(lambda ended: self._ended.emit(name, ended))

    def forget(self, name: str) -> None:
        if name in self._latest:
            self._latest.pop(name)[0].cancel()

    def close(self) -> None:
        self._closed = True
        self._latest.clear()
        self._executor.shutdown(cancel_futures=True)

    def _deliver(self, name: str, future: Future[Any]) -> None:
        if name in self._latest and self._latest[name][0] is future:
            _, done, failed = self._latest.pop(name)
            if error := future.exception():
                failed(explain(error))
            else:
                done(future.result())


class Job(QObject):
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

    def __init__(self, job: Job) -> None:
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
        self.job = Job(self)
        self.message = label(f"{title}…")
        self._cancel = button("Cancel", self.reject)
        column(self.message, JobBar(self.job), row(None, self._cancel), parent=self)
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
