from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication


def drop(widget, *places):
    """Drop paths or URLs as a file manager that proposes to move them, and return the action that was accepted."""
    data = QMimeData()
    data.setUrls([place if isinstance(place, QUrl) else QUrl.fromLocalFile(place) for place in places])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(200, 200), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(widget, event)
    return event.dropAction()
