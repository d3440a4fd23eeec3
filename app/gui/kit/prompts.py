"""Ways of telling the analyst something, and of asking."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QMessageBox, QPushButton, QWidget

from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.layout import GAP, row
from ganscope.app.gui.kit.text import label


class MessageBanner(QFrame):
    """A message across the window that blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setVisible(False)
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        self._offers = row()
        layout = row(self.message, self._offers, button("Close", self.hide), parent=self, grow=self.message)
        layout.setContentsMargins(12, 4, GAP, 4)

    def warn(self, text: str) -> None:
        self.offer(text, {})

    def offer(self, text: str, offers: Mapping[str, Callable[[], object]]) -> None:
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: button(name, self.hide) for name in offers}
        for name, widget in self.buttons.items():
            widget.clicked.connect(lambda _=False, act=offers[name]: act())
            self._offers.addWidget(widget)
        self.message.setText(text)
        self.show()


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "GANscope", question, buttons.Yes | buttons.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.Cancel)
    return box.exec() == buttons.Yes


def closing_buttons(dialog: QDialog, accepting: str) -> QDialogButtonBox:
    """Cancel, and a button that says what accepting does."""
    buttons = QDialogButtonBox()
    buttons.addButton(accepting, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
    buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def show_beside(dialog: QDialog) -> None:
    """Show it while the window stays usable."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
