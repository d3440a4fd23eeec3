"""Error levels and noise, panned and zoomed together with the picture."""

from PIL import Image, ImageEnhance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ganscope.app.casework.preview import Preview
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import Segments, slider
from ganscope.app.gui.kit.layout import column, row
from ganscope.app.gui.kit.plots import Canvas
from ganscope.app.gui.kit.text import hint
from ganscope.app.gui.views.loading import Loaded
from ganscope.app.gui.views.picture_canvas import PictureCanvas
from ganscope.engines.media.history.views import VIEWS


class NoiseView(QWidget):
    """Works only while it is on screen, so that it slows no one who steps through files."""

    def __init__(self, picture: Canvas) -> None:
        super().__init__()
        self.background = Background(self)
        self._picture = picture
        self._preview: Preview | None = None
        self._rendered: Image.Image | None = None
        self.kind, self.caution = Segments(), hint()
        for name, view in VIEWS.items():
            self.kind.add(name, view.title, view.caution)
        self.gain = slider("Brightness", 1, 8, 1, lambda _: self._brighten())
        self.kind.clicked.connect(self._choose)
        self.canvas = PictureCanvas("Noise", self.background)
        self.canvas.setMinimumHeight(120)
        self.canvas.link(picture)
        controls = row(self.kind, hint("Brightness", wrap=False), self.gain, grow=self.gain)
        column(controls, self.canvas, self.caution, parent=self, grow=self.canvas, margin=8, gap=4)
        self._choose(next(iter(VIEWS)))

    def show_source(self, preview: Preview | None) -> None:
        self._preview, self._rendered = preview, None
        self.background.forget("render")
        self.canvas.show_message("")
        if preview and self.isVisible():
            render = VIEWS[self.kind.value or ""].render
            self.canvas.show_message("Working…")
            self.background.run("render", lambda: render(preview.image), self._take, self.canvas.show_message)

    def showEvent(self, _: QShowEvent) -> None:
        if not self.canvas.preview:
            self.show_source(self._preview)

    def _choose(self, name: str) -> None:
        self.kind.show_value(name)
        self.caution.setText(VIEWS[name].caution)
        self.show_source(self._preview)

    def _take(self, rendered: Image.Image) -> None:
        self._rendered = rendered
        self._brighten()

    def _brighten(self) -> None:
        if rendered := self._rendered:
            gain = self.gain.value()
            self.background.run(
                "render", lambda: Loaded.of(Preview(ImageEnhance.Brightness(rendered).enhance(gain))), self._show
            )

    def _show(self, loaded: Loaded) -> None:
        self.canvas.show_picture(loaded)
        self.canvas.follow(self._picture)
