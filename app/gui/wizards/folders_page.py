"""The page that takes one folder of generated pictures and one of real ones."""

from PySide6.QtWidgets import QFormLayout, QWizardPage

from ganscope.app.gui.kit.folder_field import FolderField
from ganscope.app.gui.kit.layout import column
from ganscope.app.gui.kit.text import label


class FoldersPage(QWizardPage):
    def __init__(self, title: str, explanation: str, subjects: str, advice: str) -> None:
        super().__init__(title=title, subTitle=explanation)
        self.fake = FolderField(f"Choose or drop a folder of generated {subjects}")
        self.real = FolderField(f"Choose or drop a folder of real {subjects}")
        self.form = QFormLayout()
        for name, field in (("Generated", self.fake), ("Real", self.real)):
            self.form.addRow(name, field)
            field.line.textChanged.connect(self.completeChanged)
        column(self.form, label(advice), None, parent=self, gap=16)

    def isComplete(self) -> bool:
        return bool(self.real.folder and self.fake.folder) and self.real.folder != self.fake.folder
