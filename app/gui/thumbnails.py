"""Thumbnails of analysed files, made as they scroll into view."""

from collections import OrderedDict
from functools import partial

from PIL import Image, ImageOps
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QPixmap

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.gui.jobs import Background
from ganscope.app.gui.plots import to_pixmap

SIDE = 112
_KEPT = 600
_MOST_REQUESTS = 60


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self._pixmaps: OrderedDict[str, QPixmap] = OrderedDict()
        self._requested: dict[str, None] = {}
        self._blank = QPixmap(SIDE, SIDE)
        self._blank.fill(QColor(128, 128, 128, 50))

    def get(self, row: Row) -> QPixmap:
        sha256 = row.sha256
        if not (sha256 and row.judged):
            return self._blank
        if sha256 not in self._pixmaps and sha256 not in self._requested:
            self._requested[sha256] = None
            self.background.run(
                sha256, partial(_make, row), partial(self._keep, sha256), lambda _: self._keep(sha256, None)
            )
            if len(self._requested) > _MOST_REQUESTS:
                scrolled_past = next(iter(self._requested))
                del self._requested[scrolled_past]
                self.background.forget(scrolled_past)
        return self._pixmaps.get(sha256, self._blank)

    def _keep(self, sha256: str, image: Image.Image | None) -> None:
        del self._requested[sha256]
        self._pixmaps[sha256] = to_pixmap(image) if image else self._blank
        if len(self._pixmaps) > _KEPT:
            self._pixmaps.popitem(last=False)
        self.arrived.emit()


def _make(row: Row) -> Image.Image:
    return ImageOps.fit(load_preview(row).rendered(2 * SIDE), (SIDE, SIDE))
