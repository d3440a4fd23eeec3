"""The dialogs that show a case's details and its log, and that ask who is working."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from ganscope.app.casework.case import Case
from ganscope.app.gui.kit.layout import DIALOG_MARGIN, column
from ganscope.app.gui.kit.preferences import remembered
from ganscope.app.gui.kit.prompts import closing_buttons
from ganscope.app.gui.kit.text import hint, label, paragraph

_LONGEST_DETAIL = 2000


class DetailsDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, explanation: str, details: dict[str, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self.fields = {name: QLineEdit(value) for name, value in details.items()}
        form = QFormLayout()
        for name, field in self.fields.items():
            form.addRow({"case_id": "&Case ID", "examiner": "&Examiner"}[name], field)
        self.buttons = closing_buttons(self, "Save")
        column(label(explanation), form, self.buttons, parent=self, margin=DIALOG_MARGIN, gap=12)

    @property
    def details(self) -> dict[str, str]:
        return {name: field.text().strip() for name, field in self.fields.items()}


def details_of(parent: QWidget, case: Case) -> DetailsDialog:
    details = {name: case.detail(name) for name in ("case_id", "examiner")}
    return DetailsDialog(parent, "Case details", "Both head every report, and the log names the examiner.", details)


def who_is_working(parent: QWidget, case: Case) -> DetailsDialog:
    explanation = (
        f"{case.detail('examiner') or 'Someone'} last worked on this case, under the account {case.other_account()}. "
        "The log will put what is done from now on under the name that you give."
    )
    dialog = DetailsDialog(parent, "Who is working?", explanation, {"examiner": remembered("examiner")})
    accept, name = dialog.buttons.buttons()[0], dialog.fields["examiner"]
    accept.setText("Open the case")
    accept.setEnabled(bool(name.text().strip()))
    name.textChanged.connect(lambda text: accept.setEnabled(bool(text.strip())))
    return dialog


class LogDialog(QDialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent)
        self.setWindowTitle("Case log")
        self.table = QTreeWidget()
        self.table.setAccessibleName("Log")
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAlternatingRowColors(True)
        self.table.setHeaderLabels(["Time", "Examiner", "Action", "Detail"])
        for entry in case.log_entries():
            detail = entry.detail[:_LONGEST_DETAIL]
            cells = [entry.time.replace("T", " "), entry.examiner, entry.action, detail.replace("\n", "  ")]
            QTreeWidgetItem(self.table, cells).setToolTip(3, paragraph(detail))
        for section in range(3):
            self.table.resizeColumnToContents(section)
            self.table.setColumnWidth(section, min(self.table.columnWidth(section) + 12, 300))
        self.chain = label(case.log_fault() or f"The chain of hashes is whole, and ends in {case.log_head()}.")
        advice = hint("Entries are only ever added. Point at a detail to see more of it; a report prints them.")
        column(self.table, self.chain, advice, parent=self, grow=self.table, margin=DIALOG_MARGIN)
        self.resize(1000, 500)
        self.table.scrollToBottom()
