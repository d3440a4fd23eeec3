"""The window's frame. It imports little, so that it is on screen before the workspace is built."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget, QWidget

from ganscope.app.gui.menus import build_menus
from ganscope.app.gui.preferences import apply_theme, preferences, remembered
from ganscope.app.gui.welcome import Welcome
from ganscope.app.gui.widgets import Banner, accept_as_copy, column, local_paths

if TYPE_CHECKING:
    from ganscope.app.gui.commands import Commands


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("GANscope")
        self.setAcceptDrops(True)
        apply_theme(remembered("theme", "System"))
        self.banner = Banner()
        self.welcome = Welcome(self.open_paths, self.choose_files, self.choose_folder)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(QWidget())
        column(self.banner, self.pages, parent=self.centralWidget(), grow=self.pages)
        self.menu_actions = build_menus(self)
        self._on_paint: Callable[[], None] | None = None
        if not self.restoreGeometry(preferences().value("geometry", b"")):  # type: ignore[arg-type]
            self.resize(self.screen().availableSize().boundedTo(QSize(1500, 900)))

    @cached_property
    def commands(self) -> "Commands":
        from ganscope.app.gui.commands import Commands

        return Commands(self)

    def after_first_paint(self, act: Callable[[], None]) -> None:
        self._on_paint = act

    def open_paths(self, paths: list[str]) -> None:
        self.commands.case.open_paths(paths)

    def choose_files(self) -> None:
        self.open_paths(QFileDialog.getOpenFileNames(self, "Open images, videos or a case")[0])

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a folder"):
            self.open_paths([folder])

    def paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData())

    def _take(self, data: QMimeData | None) -> None:
        if data and (paths := local_paths(data)):
            self.open_paths(paths)
        elif data and data.hasImage():
            self.commands.case.add_pasted(data.imageData())
        else:
            self.banner.warn(
                "That is neither a local file nor a picture. Save it as a file first; GANscope fetches nothing."
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._on_paint:
            QTimer.singleShot(20, self._on_paint)
            self._on_paint = None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        event.setAccepted("commands" not in vars(self) or self.commands.close())
