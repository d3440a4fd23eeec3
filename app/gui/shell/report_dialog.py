"""Choosing what a report holds, beside a preview of its pages."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QGridLayout, QLabel, QLineEdit, QPlainTextEdit, QWidget

from ganscope.app.casework.case import Case
from ganscope.app.gui.kit.controls import button, check_box, choice
from ganscope.app.gui.kit.file_dialogs import ask_save_path
from ganscope.app.gui.kit.jobs import JobBar, JobRunner
from ganscope.app.gui.kit.layout import DIALOG_MARGIN, column, holding, row, scrolling, styled
from ganscope.app.gui.kit.plots import fitted
from ganscope.app.gui.kit.preferences import remember, remembered
from ganscope.app.gui.kit.text import hint, label
from ganscope.app.reports.options import EXHIBITS, SECTIONS, ReportOptions
from ganscope.engines.problems import Problem, explain

_KINDS = {"PDF": ".pdf", "Web page": ".html", "Spreadsheet": ".csv", "JSON": ".json"}
_PAGE_WIDTH = 560
# These stay the same from case to case.
_PERSONAL = ("examiner", "lab")


class ReportDialog(QDialog):
    written = Signal(str, object)

    def __init__(self, parent: QWidget, case: Case, key: str, scopes: dict[str, list[int] | None], scope: str) -> None:
        """`scopes` names each set of files that the report may cover. None is the whole case."""
        super().__init__(parent)
        self.setWindowTitle("Report")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._case, self._key, self._scopes = case, key, scopes
        self._page_width = min(_PAGE_WIDTH, parent.width() * 2 // 5)
        self._target: Path | None = None
        self._pause = QTimer(self, singleShot=True, interval=900)
        self._pause.timeout.connect(self._make_pages)
        self.scope = choice("Files", list(scopes), self._pause.start)
        self.scope.setCurrentText(scope)
        self.exhibits = choice("Exhibits", {text: name for name, text in EXHIBITS.items()}, self._pause.start)
        self.sections = {name: check_box(title) for name, title in SECTIONS.items()}
        self.lines = {name: self._line(name) for name in ("case_id", *_PERSONAL)}
        self.request = self._text("request", "Who asked, and what they want to know")
        self.conclusion = self._text("conclusion", "In your own words. It stands on the first page.")
        self.pages: list[QLabel] = []
        self._page_list = column(margin=12, gap=12)
        self.pager, self.writer = JobRunner(self), JobRunner(self)
        self.state, self.message, self.bar = hint(), label(), JobBar(self.writer)
        self.save = styled(button("&Save report…", self._write), "primary")
        self._lay_out()
        self.pager.finished.connect(self._show_pages)
        self.pager.failed.connect(self.state.setText)
        self.writer.finished.connect(self._written)
        self.writer.failed.connect(self._refuse)
        self.finished.connect(self._end)
        self.resize(min(1160, parent.width()), min(860, parent.height() - 30))
        self._make_pages()

    @property
    def options(self) -> ReportOptions:
        return ReportOptions(
            key=self._key,
            ids=self._scopes[self.scope.currentText()],
            sections=[name for name, box in self.sections.items() if box.isChecked()],
            exhibits=self.exhibits.currentData(),
            request=self.request.toPlainText(),
            conclusion=self.conclusion.toPlainText(),
            lab=self.lines["lab"].text(),
        )

    def _line(self, name: str) -> QLineEdit:
        line = QLineEdit(self._case.detail(name) or (remembered(name) if name in _PERSONAL else ""))
        line.setEnabled(self._case.writable or name == "lab")
        line.editingFinished.connect(self._pause.start)
        return line

    def _text(self, name: str, placeholder: str) -> QPlainTextEdit:
        box = QPlainTextEdit(self._case.detail(name), placeholderText=placeholder, tabChangesFocus=True)
        box.setMinimumHeight(2 * box.fontMetrics().height())
        box.textChanged.connect(self._pause.start)
        return box

    def _lay_out(self) -> None:
        sections = QGridLayout()
        for position, box in enumerate(self.sections.values()):
            sections.addWidget(box, *divmod(position, 2))
            box.toggled.connect(lambda: self._pause.start())
        form = QFormLayout(verticalSpacing=8)
        fields = {
            "&Case ID": self.lines["case_id"],
            "&Examiner": self.lines["examiner"],
            "&Lab": self.lines["lab"],
            "&Request": self.request,
            "C&onclusion": self.conclusion,
            "&Files": self.scope,
            "E&xhibits": self.exhibits,
        }
        for name, field in fields.items():
            form.addRow(name, field)
        form.addRow("Sections", sections)
        sheet = holding(column(self._page_list, None))
        preview = scrolling(sheet, "Preview", look="stage")
        preview.setFixedWidth(self._page_width + 38)
        buttons = row(None, button("Close", self.reject), self.save)
        choices = column(form, self.message, self.bar, buttons, grow=form)
        row(
            choices,
            column(self.state, preview, grow=preview, gap=4),
            parent=self,
            grow=choices,
            margin=DIALOG_MARGIN,
            gap=18,
        )
        self.bar.hide()

    def _store(self, *names: str) -> None:
        typed = {name: line.text().strip() for name, line in self.lines.items()} | self.options.texts
        if self._case.writable:
            self._case.set_details(**{name: typed[name] for name in names or typed})

    def _make_pages(self) -> None:
        self._pause.stop()
        # A name that is still being typed would put each of its halves in the log.
        self._store(*(name for name in ("case_id", "examiner") if not self.lines[name].hasFocus()))
        self.state.setText("Making the preview…")
        self.pager.start("ganscope.app.reports.first_pages:first_pages", self._case.path, self.options)

    def _show_pages(self, pages: list[bytes]) -> None:
        self.state.setText("Preview, shortened to a few files")
        while len(self.pages) < len(pages):
            self.pages.append(QLabel())
            self._page_list.addWidget(self.pages[-1])
        ratio = self.devicePixelRatioF()
        for number, page in enumerate(self.pages):
            page.setVisible(number < len(pages))
            if number < len(pages):
                pixmap = QPixmap()
                pixmap.loadFromData(pages[number])
                page.setPixmap(fitted(pixmap, self._page_width, 2 * self._page_width, ratio))

    def _write(self) -> None:
        name = Path(self.lines["case_id"].text().strip() or "report").name
        if path := ask_save_path(self, "Save the report", name, _KINDS):
            try:
                self._store()
            except Problem as problem:
                self._refuse(explain(problem))
                return
            self._target = path
            self._pause.stop()
            self.message.clear()
            self.save.setEnabled(False)
            self.bar.restart()
            self.writer.start("ganscope.app.reports.write:write_report", self._case.path, path, self.options)

    def _written(self, message: str) -> None:
        self.written.emit(message, self._target)
        self.accept()

    def _refuse(self, cause: str) -> None:
        self.message.setText(cause)
        self.save.setEnabled(True)

    def _end(self) -> None:
        """A conclusion that took an hour to write outlives the dialog, however that is closed."""
        self._pause.stop()
        self.pager.stop()
        self.writer.stop()
        for name in _PERSONAL:
            remember(name, self.lines[name].text().strip())
        self._store()
