"""A picture of any size: a reduced overview, and over it the visible part at the screen's resolution."""

import math

import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QGraphicsPixmapItem

from ganscope.app.casework.preview import Preview
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.layout import column, styled
from ganscope.app.gui.kit.plots import Canvas, to_pixmap
from ganscope.app.gui.kit.text import label
from ganscope.app.gui.views.loading import Loaded
from ganscope.engines.record import Box

_SHARP_FROM = 3


class PictureCanvas(Canvas):
    def __init__(self, name: str, background: Background, view: pg.ViewBox | None = None) -> None:
        super().__init__(name, view, ground="stage")
        self.preview: Preview | None = None
        self._renderer, self._request_name = background, f"detail {id(self)}"
        self.message = styled(label(), "muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        column(self.message, parent=self, margin=24)
        self._overview, self._detail = QGraphicsPixmapItem(), QGraphicsPixmapItem()
        self.add_layers(self._overview, self._detail)
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self._request_detail)
        self.box.sigRangeChanged.connect(lambda: self._settled.start())
        self.show_message("")

    def add_layers(self, *layers: object) -> None:
        for layer in layers:
            self.box.addItem(layer, ignoreBounds=True)

    def show_message(self, message: str) -> None:
        self.preview = None
        self.message.setText(message)
        self._renderer.forget(self._request_name)
        self.box.childGroup.hide()

    def show_picture(self, loaded: Loaded) -> None:
        self.show_message("")
        self.preview = loaded.preview
        _place(self._overview, loaded.overview, (0, 0, *loaded.preview.image.size), smooth=True)
        self._detail.hide()
        self.box.childGroup.show()
        self.show_extent(QRectF(0, 0, *loaded.preview.image.size))
        self._settled.start()

    def clipped(self, area: QRectF) -> Box:
        """The whole pixels that cover it, within the picture, and at least one."""
        assert self.preview
        width, height = self.preview.image.size
        left, top = min(max(math.floor(area.left()), 0), width - 1), min(max(math.floor(area.top()), 0), height - 1)
        right, bottom = max(math.ceil(area.right()), left + 1), max(math.ceil(area.bottom()), top + 1)
        return left, top, min(right, width), min(bottom, height)

    def _request_detail(self) -> None:
        if preview := self.preview:
            box = self.clipped(self.box.viewRect())
            magnification = self.box.width() * self.devicePixelRatioF() / self.box.viewRect().width()
            longest = max(1, round(max(box[2] - box[0], box[3] - box[1]) * magnification))

            def show(part: Image.Image) -> None:
                # Close up, single pixels stay sharp squares.
                _place(self._detail, part, box, smooth=magnification < _SHARP_FROM)
                self._detail.show()

            self._renderer.run(self._request_name, lambda: preview.rendered(longest, box), show)


def _place(item: QGraphicsPixmapItem, image: Image.Image, box: Box, smooth: bool) -> None:
    modes = Qt.TransformationMode
    item.setPixmap(to_pixmap(image))
    item.setTransformationMode(modes.SmoothTransformation if smooth else modes.FastTransformation)
    item.setTransform(QTransform((box[2] - box[0]) / image.width, 0, 0, (box[3] - box[1]) / image.height, *box[:2]))
