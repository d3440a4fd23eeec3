"""A wizard's last page, on which the new model gets its name."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWizardPage

from ganscope.app.gui.kit.controls import check_box


class SavingPage(QWizardPage):
    def __init__(self, explanation: str) -> None:
        super().__init__(title="Results", subTitle=explanation)
        self.name = QLineEdit()
        self.name.textChanged.connect(self.completeChanged)
        self.use = check_box("&Use this model from now on")
        self.naming = QFormLayout()
        self.naming.addRow("&Name", self.name)
        self.naming.addRow(self.use)

    def isComplete(self) -> bool:
        return bool(self.name.text().strip())

    def nextId(self) -> int:
        return -1
