"""The status bar: progress, rate, time left, pause and cancel, and what is doing the judging."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from app.casework.triage import Status
from app.casework.wording import duration_text
from app.gui.session import Session
from app.gui.widgets import OneLine, button, label
from app.gui.workspace import Workspace


class ScanStatus(QStatusBar):
    def __init__(self, session: Session, workspace: Workspace) -> None:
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
        self.resume = button("Analyse them", session.analyse_waiting)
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
        waiting = 0 if status.active else sum(not row.complete for row in self._workspace.triage.model.rows.values())
        self.resume.setVisible(waiting > 0)
        self.text.setText(
            _progress_text(status)
            if status.active
            else f"{waiting:,} files have no result from the models in use."
            if waiting
            else ""
        )
        self._show_models()

    def _show_models(self) -> None:
        settings, record = self._session.settings, self._workspace.record
        device = record.device if record and record.device else f"Device: {settings.device}"
        names = ", ".join(model.name[:24] for model in settings.used if model.kind != "fusion")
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
