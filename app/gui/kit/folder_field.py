"""A field for choosing, typing or dropping one folder."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from ganscope.app.gui.kit.controls import button, text_field
from ganscope.app.gui.kit.dropping import accept_as_copy, local_paths
from ganscope.app.gui.kit.file_dialogs import ask_folder
from ganscope.app.gui.kit.layout import row


class FolderField(QWidget):
    chosen = Signal()

    def __init__(self, hint: str) -> None:
        super().__init__(acceptDrops=True)
        self.line = text_field(hint, hint)
        self.line.editingFinished.connect(lambda: self.choose(self.line.text() if self.line.isModified() else ""))
        browse = button("Choose…", lambda: self.choose(ask_folder(self, hint)))
        row(self.line, browse, parent=self)

    @property
    def folder(self) -> Path | None:
        return Path(self.line.text()).absolute() if self.line.text() else None

    def choose(self, path: str | Path | None) -> None:
        if path:
            self.line.setText(str(path))
            self.chosen.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.choose(local_paths(event.mimeData())[0])
