"""Measuring the models in use on the analyst's labelled folders."""

from collections.abc import Callable
from itertools import cycle

from PySide6.QtWidgets import QDialog, QWidget

from ganscope.app.gui.kit import text
from ganscope.app.gui.kit.controls import button, check_box
from ganscope.app.gui.kit.file_dialogs import ask_save_path
from ganscope.app.gui.kit.folder_field import FolderField
from ganscope.app.gui.kit.jobs import JobBar, JobRunner
from ganscope.app.gui.kit.layout import DIALOG_MARGIN, column, holding, row, styled
from ganscope.app.gui.kit.plots import SERIES, Plot
from ganscope.app.reports.blocks import Table, Text
from ganscope.engines.files import displayable
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CONDITION_MEANINGS, CONDITIONS, CORPUS_CONDITIONS
from ganscope.trainers.evaluation.results import Evaluation

_JOBS = "ganscope.app.gui.wizards.evaluation_jobs"
_KINDS = {"PDF": ".pdf", "Web page": ".html", "JSON": ".json"}
_INTRODUCTION = """### How well do the models in use do on pictures like yours?

Choose a folder that holds `real/` and `fake/`. Each subfolder of either is one source, and gets a row of its own.

Every image is judged from its pixels alone, once under each ticked condition:

""" + "".join(f"- **{name}**: {meaning}\n" for name, meaning in CONDITION_MEANINGS.items())


class EvaluationDialog(QDialog):
    def __init__(self, parent: QWidget, settings: Settings, protected: Callable[[], list[str]]) -> None:
        """`protected` gives the paths that a saved evaluation must not take."""
        super().__init__(parent)
        self.setWindowTitle("Evaluate the models in use")
        self._settings, self._protected = settings, protected
        self.evaluation: Evaluation | None = None
        self.data = FolderField("Folder that holds real/ and fake/")
        self.conditions = [check_box(name, checked=name in CORPUS_CONDITIONS) for name in CONDITIONS]
        self.job, self.saver = JobRunner(self), JobRunner(self)
        self.bar, self.message, self.page = JobBar(self.job), text.label(), text.TextPage("Evaluation")
        self.page.setMarkdown(_INTRODUCTION)
        self.rocs = [_roc_plot("False alarms", 1.0), _roc_plot("False alarms, up to 5%", 0.05)]
        self.rocs[0].legend(corner=(-4, -4))
        self._figure = holding(row(*self.rocs, gap=0))
        self.start, self.save = styled(button("Evaluate", self._start), "primary"), button("Save…", self._save)
        self.save.setEnabled(False)
        controls = row(*self.conditions, None, self.start, self.save)
        results = column(self._figure, self.page, grow=self.page, gap=0)
        column(self.data, controls, self.message, self.bar, results, parent=self, grow=results, margin=DIALOG_MARGIN)
        self.bar.hide()
        self._figure.hide()
        self.job.finished.connect(lambda measured: self._show(*measured))
        self.saver.finished.connect(lambda path: self.message.setText(f"Saved {displayable(path)}."))
        for job in (self.job, self.saver):
            job.failed.connect(self.message.setText)
            self.finished.connect(job.stop)
        self.resize(1000, min(800, parent.height() - 40))

    def _start(self) -> None:
        conditions = [box.text() for box in self.conditions if box.isChecked()]
        self.message.setText("" if conditions and self.data.folder else "Choose a folder and at least one condition.")
        if conditions and self.data.folder:
            self.save.setEnabled(False)
            self.bar.restart()
            self.job.start(f"{_JOBS}:measure", self.data.folder, conditions, self._settings)

    def _show(self, evaluation: Evaluation, blocks: list[Text | Table]) -> None:
        self.evaluation = evaluation
        for plot in self.rocs:
            plot.clear()
            for result, colour in zip(evaluation.conditions, cycle(SERIES)):
                plot.line(colour, result.condition).setData(*result.roc)
        self._figure.show()
        self.page.setHtml("".join(map(_markup, blocks)))
        self.save.setEnabled(True)

    def _save(self) -> None:
        path = ask_save_path(self, "Save the evaluation", "evaluation", _KINDS)
        if path and path.suffix.lower() in _KINDS.values():
            self.message.setText("Saving…")
            self.saver.start(f"{_JOBS}:save", self.evaluation, path, self._protected())
        elif path:
            self.message.setText(f"The name must end in {' or '.join(_KINDS.values())}.")


def _roc_plot(axis: str, reach: float) -> Plot:
    plot = Plot(f"ROC curve: {axis}", axis, "Detections")
    plot.setRange(xRange=(0, reach), yRange=(0, 1))
    plot.setFixedHeight(230)
    return plot


def _markup(block: Text | Table) -> str:
    if isinstance(block, Table):
        return text.table(block.header, block.rows) if block.header else text.facts(block.rows, name_width=320)
    return text.heading(block.text) if block.style in ("title", "heading") else text.paragraph(block.text)
