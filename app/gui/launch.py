"""Starting the window."""

import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ganscope.app.gui.shell.main_window import MainWindow
from ganscope.engines.problems import explain
from ganscope.resources import RESOURCES


def start_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("GANscope")
    application.setDesktopFileName("ganscope")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    application.setStyle("Fusion")
    # Each of a paint's many calls into Python may wait this long for a busy background thread.
    sys.setswitchinterval(0.0002)
    return application


def launch(paths: list[str]) -> int:
    application = start_application()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.banner.warn(explain(error))
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: QTimer.singleShot(0, window.close))
    window.show_at_first()
    window.after_first_paint(lambda: window.open_paths(paths))
    return application.exec()
