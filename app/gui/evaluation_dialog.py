"""Measuring the models in use on the analyst's labelled folders."""

import base64
import tempfile
import uuid
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from ganscope.app.gui.folder_field import FolderField
from ganscope.app.gui.jobs import Job, JobBar
from ganscope.app.gui.widgets import ask_save_path, button, check_box, column, label, row
from ganscope.engines.files import write_whole
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CONDITION_MEANINGS, CONDITIONS, CORPUS_CONDITIONS

_KINDS = {"PDF": ".pdf", "Web page": ".html", "JSON": ".json"}
_INTRODUCTION = """### How well do the models in use do on pictures like yours?

Choose a folder that holds `real/` and `fake/`. Each subfolder of either is one source, and gets a row of its own.

Every image is judged from its pixels alone, once under each ticked condition:

""" + "".join(f"- **{name}**: {meaning}\n" for name, meaning in CONDITION_MEANINGS.items())
_FIGURE_WIDTH = 900


class EvaluationDialog(QDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Evaluate the models in use")
        self._settings = settings
        self._scratch = tempfile.TemporaryDirectory(prefix="ganscope-")
        self._stem = Path(self._scratch.name) / "evaluation"
        self.data = FolderField("Folder that holds real/ and fake/")
        self.conditions = [check_box(name, checked=name in CORPUS_CONDITIONS) for name in CONDITIONS]
        self.job = Job(self)
        self.bar, self.message, self.page = JobBar(self.job), label(), QTextBrowser(openLinks=False)
        self.page.setAccessibleName("Evaluation")
        self.page.document().setDocumentMargin(12)
        self.page.setMarkdown(_INTRODUCTION)
        self.start, self.save = button("Evaluate", self._start), button("Save…", self._save)
        self.save.setEnabled(False)
        column(
            self.data,
            row(*self.conditions, None, self.start, self.save),
            self.message,
            self.bar,
            self.page,
            parent=self,
            grow=self.page,
        )
        self.bar.hide()
        self.job.failed.connect(self.message.setText)
        self.job.finished.connect(self._show)
        self.finished.connect(self.job.stop)
        self.finished.connect(lambda: self._scratch.cleanup())
        self.resize(1000, min(760, parent.height() - 40))

    def _start(self) -> None:
        conditions = [box.text() for box in self.conditions if box.isChecked()]
        self.message.setText("" if conditions and self.data.folder else "Choose a folder and at least one condition.")
        if conditions and self.data.folder:
            self.save.setEnabled(False)
            self.bar.restart()
            outs = [self._stem.with_suffix(suffix) for suffix in _KINDS.values()]
            self.job.start(
                "ganscope.app.reports.evaluation:evaluate_into", self.data.folder, conditions, self._settings, outs
            )

    def _show(self) -> None:
        page = self._stem.with_suffix(".html").read_text("utf-8")
        # Qt's subset of CSS has no widths, and the page's fixed colours would defy a dark theme.
        body = (
            page.partition("<body>")[2]
            .replace("<table>", '<table width="100%" cellpadding="3">')
            .replace("<th ", '<th align="left" ')
        )
        self.page.setHtml(self._with_smooth_figure(body))
        self.save.setEnabled(True)

    def _with_smooth_figure(self, body: str) -> str:
        """A text browser scales pictures by dropping pixels, which mangles the figure's lettering."""
        before, _, rest = body.partition("data:image/jpeg;base64,")
        data, quote, after = rest.partition('"')
        figure = QImage.fromData(base64.b64decode(data))
        width = round(_FIGURE_WIDTH * self.devicePixelRatioF())
        figure = figure.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        figure.setDevicePixelRatio(self.devicePixelRatioF())
        self.page.document().addResource(
            QTextDocument.ResourceType.ImageResource, QUrl(name := uuid.uuid4().hex), figure
        )
        return before + name + quote + after

    def _save(self) -> None:
        path = ask_save_path(self, "Save the evaluation", "evaluation", _KINDS)
        if path and path.suffix.lower() in _KINDS.values():
            write_whole(path, self._stem.with_suffix(path.suffix.lower()).read_bytes())
        elif path:
            self.message.setText(f"The name must end in {' or '.join(_KINDS.values())}.")
