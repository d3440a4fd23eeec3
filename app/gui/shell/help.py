"""The built-in guide to reading the evidence."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from ganscope.app.gui.kit.layout import column
from ganscope.resources import RESOURCES


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("How to read the evidence")
        self.browser = QTextBrowser(openLinks=False)
        self.browser.document().setDocumentMargin(14)
        self.browser.setSource(QUrl.fromLocalFile(RESOURCES / "help" / "reading.md"))
        column(self.browser, parent=self)
        self.resize(820, parent.height() - 60)
