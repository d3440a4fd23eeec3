"""Thumbnails of analysed files, made as they come into view."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QPixmap

from ganscope.app.casework.preview import load_preview, load_thumbnail
from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.plots import to_pixmap
from ganscope.app.scanning.miniatures import Miniatures

_BUDGET_PIXELS = 16_000_000
_SIDE_STEP = 96


class _Thumbnail(NamedTuple):
    side: int
    pixmap: QPixmap | None


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, miniatures: Miniatures, shown_seconds: Callable[[Row], float | None]) -> None:
        super().__init__(parent)
        self._miniatures, self._shown_seconds = miniatures, shown_seconds
        self.background = Background(self)
        self._kept: LRUCache[tuple[str, str | None], _Thumbnail] = LRUCache(_BUDGET_PIXELS, lambda kept: kept.side**2)
        self._wanted: list[Row] = []
        self._side = 0
        self._announcement = QTimer(self, singleShot=True, interval=40)
        self._announcement.timeout.connect(self.arrived)

    def get(self, row: Row) -> QPixmap | None:
        kept = self._kept.get(_key(row))
        return kept.pixmap if kept and row.integrity == "ok" else None

    def want(self, rows: list[Row], side: int) -> None:
        """Make those of `rows` next, and no longer those that have scrolled away."""
        # Rounded up so that the size slider seldom needs new ones, and capped so that all in view fit the budget.
        self._side = min(side + -side % _SIDE_STEP, int((0.8 * _BUDGET_PIXELS / max(1, len(rows))) ** 0.5))
        self._wanted = [row for row in reversed(rows) if row.width and row.judged and row.integrity == "ok"]
        if not self.background.busy:
            self._make_next()

    def _make_next(self) -> None:
        while self._wanted:
            row = self._wanted.pop()
            kept = self._kept.get(_key(row))
            if not kept or kept.side < self._side:
                keep = partial(self._keep, row, self._side)
                making = partial(
                    _make, self._miniatures, row, self._side, self._shown_seconds(row) if row.video else None
                )
                self.background.run("thumbnail", making, keep, partial(keep, None))
                return

    def _keep(self, row: Row, side: int, image: Image.Image | None, _cause: str = "") -> None:
        self._kept[_key(row)] = _Thumbnail(side, to_pixmap(image) if image else None)
        if not self._announcement.isActive():
            self._announcement.start()
        self._make_next()


def _key(row: Row) -> tuple[str, str | None]:
    return row.path, row.sha256


def _make(miniatures: Miniatures, row: Row, side: int, seconds: float | None) -> Image.Image:
    if seconds is None:
        image = miniatures.get(row.sha256, side) or load_thumbnail(row, side)
    else:
        image = load_preview(row, seconds).rendered(side)
    image.thumbnail((side, side))
    return image
