"""The empty window: a drop target that offers the samples."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QToolButton

from ganscope.app.gui.widgets import button, column, label, row
from ganscope.resources import RESOURCES

SAMPLES = RESOURCES / "samples"


class Welcome(QFrame):
    def __init__(
        self, open_paths: Callable[[list[str]], None], open_files: Callable[[], None], open_folder: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setStyleSheet(
            "Welcome { border: 2px dashed rgba(128, 128, 128, 140); border-radius: 12px; margin: 18px; }"
        )
        texts = [
            label("Drop images, videos or folders here", bold=True, scale=1.9),
            label("Files are only read, and never leave this machine."),
            label("Or try a sample: a public-domain photo, or its reconstruction by a simulated GAN."),
        ]
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.samples = []
        paths = [str(path) for path in sorted(SAMPLES.glob("*.png"))]
        for path in paths:
            name = Path(path).stem.replace("-", ", ").capitalize()
            sample = QToolButton(autoRaise=True)
            sample.setText(name)
            sample.setIcon(QIcon(path))
            sample.setIconSize(QSize(128, 128))
            sample.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            sample.clicked.connect(lambda _=False, first=path: open_paths([first, *paths]))
            self.samples.append(sample)
        opening = row(None, button("Open…", open_files), button("Add folder…", open_folder), None)
        layout = column(None, *texts[:2], opening, None, texts[2], row(None, *self.samples, None), None, parent=self)
        layout.setSpacing(14)
