"""The window's frame. It imports little, so that it is on screen before the workspace is built."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, QSize, QTimer, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDragMoveEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from ganscope.app.gui.kit.dropping import accept_as_copy, local_paths
from ganscope.app.gui.kit.file_dialogs import ask_files, ask_folder
from ganscope.app.gui.kit.layout import column, holding
from ganscope.app.gui.kit.preferences import remembered_state
from ganscope.app.gui.kit.prompts import MessageBanner
from ganscope.app.gui.kit.theme import apply_theme
from ganscope.app.gui.shell.start_page import StartPage

# The least is a 1920 × 1080 screen at 200%.
_LEAST_SIZE = QSize(940, 490)
_USEFUL_SIZE = QSize(1600, 960)


class WindowFrame(QMainWindow):
    paths_given = Signal(object)
    picture_given = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setMinimumSize(_LEAST_SIZE)
        self.setWindowTitle("GANscope")
        apply_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self.banner = MessageBanner()
        self.start = StartPage(self.choose_files, self.choose_folder)
        self.start.case_chosen.connect(lambda path: self.paths_given.emit([path]))
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start)
        self.setCentralWidget(holding(column(self.banner, self.pages, grow=self.pages, gap=0)))
        # Each action by its plain text, and those that need an open case.
        self.menu_actions: dict[str, QAction] = {}
        self.case_actions: list[QAction] = []
        self._on_paint: Callable[[], None] | None = None
        self._placed = self.restoreGeometry(remembered_state("geometry"))

    def show_at_first(self) -> None:
        """As it was left, or else as large as is useful: a small screen is filled, which leaves room for the title bar."""
        room = self.screen().availableSize()
        if not self._placed:
            self.resize((room * 0.9).boundedTo(_USEFUL_SIZE))
        if not self._placed and room.height() < _USEFUL_SIZE.height():
            self.showMaximized()
        else:
            self.show()

    def after_first_paint(self, act: Callable[[], None]) -> None:
        self._on_paint = act

    def choose_files(self) -> None:
        self.paths_given.emit(ask_files(self, "Open images, videos, archives or a case"))

    def choose_folder(self) -> None:
        if folder := ask_folder(self, "Add a folder"):
            self.paths_given.emit([str(folder)])

    def paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData())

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

    def _take(self, data: QMimeData | None) -> None:
        if data and (paths := local_paths(data)):
            self.paths_given.emit(paths)
        elif data and data.hasImage():
            self.picture_given.emit(data.imageData())
        else:
            self.banner.warn(
                "That is neither a local file nor a picture. Save it as a file first; GANscope fetches nothing."
            )

    def _follow_system_theme(self) -> None:
        apply_theme()
