"""The status bar: progress, rate, time left, pause and cancel, and what is doing the judging."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QStatusBar

from ganscope.app.gui.session import Session
from ganscope.app.gui.widgets import OneLine, button, label
from ganscope.app.gui.workspace import Workspace
from ganscope.app.scanning.triage import Status
from ganscope.app.wording import duration_text, model_names


class ScanStatus(QStatusBar):
    def __init__(self, session: Session, workspace: Workspace, analyse: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._workspace = session, workspace
        self._was_active = False
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(160)
        self.text, self.models = OneLine(), label()
        self.models.setWordWrap(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.pause = button("Pause", lambda: session.triage.pause(not session.status.paused))
        self.cancel = button("Cancel", lambda: session.triage.cancel())
        self.resume = button("Analyse them", analyse)
        for widget in (self.progress, self.pause, self.cancel, self.resume):
            self.addWidget(widget)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.models)
        session.status_changed.connect(self._show)
        session.reloaded.connect(lambda: self._show(session.status))
        workspace.triage.current_changed.connect(self._show_models)
        session.changed.connect(self._show_models)
        self._show(session.status)

    def _show(self, status: Status) -> None:
        if self._was_active and not status.active:
            self._workspace.triage.rearrange()
        self._was_active = status.active
        for widget in (self.progress, self.pause, self.cancel):
            widget.setVisible(status.active)
        self.progress.setRange(0, status.total)
        self.progress.setValue(status.done)
        self.pause.setText("Resume" if status.paused else "Pause")
        self.text.setText(_progress_text(status) if status.active else self._left_to_do())
        self.resume.setVisible(not status.active and bool(self.text.text()))
        self.resume.setText("Analyse again" if self._session.earlier else "Analyse them")
        self._show_models()

    def _left_to_do(self) -> str:
        if earlier := self._session.earlier:
            return f"These are earlier results, from other models or another version (GANscope {earlier.software})."
        waiting = sum(not row.complete for row in self._workspace.triage.model.rows.values())
        return f"{waiting:,} file{' has' if waiting == 1 else 's have'} no result from the models in use." * bool(
            waiting
        )

    def _show_models(self) -> None:
        settings, record = self._session.settings, self._workspace.record
        device = record.device if record and record.device else f"Device: {settings.device}"
        names = model_names(self._session.earlier.models if self._session.earlier else settings.used)
        self.models.setText(f"{device} · {names}")


def _progress_text(status: Status) -> str:
    parts = [f"{'Quick pass: ' * status.quick_pass}{status.done:,} of {status.total:,}"]
    if status.paused:
        parts.append("paused")
    elif status.rate:
        parts += [
            f"{status.rate:.{int(status.rate < 10)}f} files/s",
            f"{duration_text((status.total - status.done) / status.rate)} left",
        ]
    return " · ".join(parts)
