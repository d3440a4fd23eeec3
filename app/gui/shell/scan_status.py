"""The status bar: progress, rate, time left, pause and cancel, and what is doing the judging."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QStatusBar

from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.layout import styled
from ganscope.app.gui.kit.text import OneLine, hint, paragraph
from ganscope.app.gui.shell.workspace import Workspace
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.triage.model import INCOMPLETE
from ganscope.app.scanning.status import Status
from ganscope.app.wording import counted, duration_text, model_names
from ganscope.engines.registry import title_of


class ScanStatus(QStatusBar):
    def __init__(self, session: Session, workspace: Workspace, analyse: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._workspace = session, workspace
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedSize(160, 8)
        self.text, self.count, self.models = styled(OneLine(), "muted"), hint(wrap=False), hint(wrap=False)
        self.setContentsMargins(8, 0, 8, 0)
        self.pause = button("Pause", lambda: session.scan.pause(not session.status.paused))
        self.cancel = button("Cancel", lambda: session.scan.cancel())
        self.resume = button("Analyse them", analyse)
        self.setFixedHeight(self.pause.fontMetrics().height() + 12)
        for widget in (self.count, self.progress, self.pause, self.cancel, self.resume):
            self.addWidget(widget)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.models)
        for signal in (session.status_changed, session.reloaded, session.scan_ended, session.removed):
            signal.connect(self._show_progress)
        workspace.triage.files.changed.connect(self._show_count)
        workspace.triage.selection.changed.connect(self._show_count)
        self._show_progress()

    def _show_progress(self) -> None:
        session, status = self._session, self._session.status
        for widget in (self.progress, self.pause, self.cancel):
            widget.setVisible(status.active)
        self.progress.setRange(0, status.total)
        self.progress.setValue(status.done)
        self.pause.setText("Resume" if status.paused else "Pause")
        self.text.setText(_progress_text(status) if status.active else self._left_to_do())
        self.resume.setVisible(not status.active and bool(self.text.text()) and session.writable)
        self.resume.setText("Analyse again" if session.earlier else "Analyse them")
        shown = session.earlier or session.settings
        self.models.setText(f"{', '.join(map(title_of, shown.engines))} · device: {session.settings.device}")
        self.models.setToolTip(
            paragraph(model_names(session.earlier.models if session.earlier else session.settings.used))
        )

    def _left_to_do(self) -> str:
        if earlier := self._session.earlier:
            return f"These are earlier results, from other models or another version (GANscope {earlier.software})."
        waiting = self._workspace.triage.files.counts[INCOMPLETE]
        return f"No result from the models in use for {counted(waiting, 'file')}." if waiting else ""

    def _show_count(self) -> None:
        files = self._workspace.triage.files
        total = counted(len(files.rows), "file")
        shown = total if len(files.shown) == len(files.rows) else f"{len(files.shown):,} of {total} shown"
        self.count.setText(f"{shown}  " if self._session.case else "")


def _progress_text(status: Status) -> str:
    stage = "Quick pass" if status.quick_pass else "Analysed"
    parts = [f"{stage}: {status.done:,} of {status.total:,}"]
    if status.paused:
        parts.append("paused")
    elif status.rate:
        rate = f"{status.rate:.1f}" if status.rate < 10 else f"{status.rate:.0f}"
        parts += [f"{rate} files/s", f"{duration_text((status.total - status.done) / status.rate)} left"]
    return " · ".join(parts)
