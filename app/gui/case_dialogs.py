"""The dialogs that show a case's details and its log."""

from collections.abc import Iterable

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from ganscope.app.casework.case import Case, LogEntry
from ganscope.app.gui.widgets import column, label, tooltip


class DetailsDialog(QDialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent)
        self.setWindowTitle("Case details")
        self.setMinimumWidth(420)
        self._fields = {name: QLineEdit(case.detail(name)) for name in ("examiner", "case_id")}
        form = QFormLayout()
        form.addRow("&Case ID", self._fields["case_id"])
        form.addRow("&Examiner", self._fields["examiner"])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column(label("Both head every report, and the log names the examiner."), form, buttons, parent=self)

    @property
    def details(self) -> dict[str, str]:
        return {name: field.text() for name, field in self._fields.items()}


class LogDialog(QDialog):
    def __init__(self, parent: QWidget, entries: Iterable[LogEntry]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Case log")
        self.table = QTreeWidget()
        self.table.setAccessibleName("Log")
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAlternatingRowColors(True)
        self.table.setHeaderLabels(["Time", "Examiner", "Action", "Detail"])
        for entry in entries:
            cells = [entry.time.replace("T", " "), entry.examiner, entry.action, entry.detail.replace("\n", " ")]
            QTreeWidgetItem(self.table, cells).setToolTip(3, tooltip(entry.detail))
        for section in range(3):
            self.table.resizeColumnToContents(section)
            self.table.setColumnWidth(section, self.table.columnWidth(section) + 12)
        hint = label(
            "Entries are only ever added. Point at a detail to see all of it; a report on the case prints them."
        )
        column(self.table, hint, parent=self, grow=self.table)
        self.resize(960, 480)
        self.table.scrollToBottom()
