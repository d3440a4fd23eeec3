"""Files that are dropped or pasted."""

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDropEvent


def local_paths(data: QMimeData) -> list[str]:
    """Only local files: a dropped web address is never fetched."""
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]


def accept_as_copy(event: QDropEvent) -> None:
    """Accepting a proposed move would tell the file manager to delete the evidence."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
