"""The empty window: a drop target, the recent cases and the samples."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QToolButton, QWidget

from ganscope.app.gui.kit.controls import button, tool, without_mnemonics
from ganscope.app.gui.kit.layout import column, holding, row, scrolling, styled
from ganscope.app.gui.kit.preferences import recent_cases
from ganscope.app.gui.kit.text import hint, label, paragraph
from ganscope.engines.files import displayable
from ganscope.resources import RESOURCES

SAMPLES = RESOURCES / "samples"
_RECENT_WIDTH = 300
_MOST_LISTED = 6


class StartPage(QWidget):
    case_chosen = Signal(object)
    sample_chosen = Signal(object)

    def __init__(self, open_files: Callable[[], None], open_folder: Callable[[], None]) -> None:
        super().__init__()
        self.recent: list[QPushButton] = []
        self._none_yet = hint("Cases that you save are listed here.")
        self._recent_list = column(gap=0)
        recent = holding(column(label("Recent cases", bold=True), self._none_yet, self._recent_list, None))
        recent.setFixedWidth(_RECENT_WIDTH)
        paths = sorted(SAMPLES.glob("*.png"))
        self.samples = [self._sample(path, paths) for path in paths]
        about_samples = hint("Public-domain photos, and each redrawn by a simulated GAN. They join none of your cases.")
        target = _drop_target(open_files, open_folder)
        middle = column(
            _name(),
            row(target, recent, grow=target, gap=28),
            column(label("Try a sample", bold=True), about_samples, row(*self.samples, None, gap=4), gap=4),
            gap=24,
        )
        page = holding(middle)
        page.setFixedWidth(890)
        sheet = holding(column(None, row(None, page, None), None, margin=12))
        column(scrolling(sheet, "Start page", look="window"), parent=self)

    def showEvent(self, _: QShowEvent) -> None:
        for old in self.recent:
            old.hide()
            old.deleteLater()
        self.recent = [self._recent_case(Path(path)) for path in recent_cases()[:_MOST_LISTED]]
        for entry in self.recent:
            self._recent_list.addWidget(entry)
        self._none_yet.setVisible(not self.recent)

    def _recent_case(self, path: Path) -> QPushButton:
        lines = (
            self.fontMetrics().elidedText(displayable(part), Qt.TextElideMode.ElideMiddle, _RECENT_WIDTH - 24)
            for part in (path.stem, path.parent)
        )
        entry = button(without_mnemonics("\n".join(lines)), partial(self.case_chosen.emit, str(path)))
        entry.setToolTip(paragraph(displayable(path)))
        return styled(entry, "list-entry")

    def _sample(self, path: Path, paths: list[Path]) -> QToolButton:
        name = path.stem.replace("-", ", ").capitalize()
        sample = tool(name, name, partial(self.sample_chosen.emit, list(map(str, (path, *paths)))), QIcon(str(path)))
        sample.setIconSize(QSize(120, 120))
        sample.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        return sample


def _name() -> QFrame:
    logo = QLabel(pixmap=QIcon(str(RESOURCES / "icon.svg")).pixmap(52, 52))
    purpose = styled(label("Shows whether an image was generated, and why.", wrap=False), "muted")
    return holding(row(logo, column(label("GANscope", bold=True, scale=2.0), purpose, gap=0), None, gap=14))


def _drop_target(open_files: Callable[[], None], open_folder: Callable[[], None]) -> QFrame:
    texts = [
        label("Drop images, videos, archives or folders", bold=True, scale=1.5),
        styled(label("Files are only read, and never leave this machine."), "muted"),
    ]
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    opening = row(None, styled(button("Open…", open_files), "primary"), button("Add folder…", open_folder), None)
    target = styled(holding(column(None, *texts, opening, None, margin=20, gap=14)), "drop-target")
    target.setMinimumHeight(260)
    return target
