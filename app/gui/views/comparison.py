"""Two files side by side, with their pictures and their spectra panned and zoomed together."""

from functools import partial

from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from ganscope.app import wording
from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.layout import styled
from ganscope.app.gui.views.image_view import ImageView
from ganscope.app.gui.views.loading import Loaded, load
from ganscope.app.gui.views.spectrum_view import SpectrumView, peaks_of
from ganscope.engines.record import Record


class ComparisonDialog(QDialog):
    def __init__(self, parent: QWidget, files: list[tuple[Row, Record]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self._background = Background(self)
        self.finished.connect(self._background.close)
        self.images = [ImageView(self._background) for _ in files]
        self.spectra = [SpectrumView(self._background, with_typical=False, with_profiles=False) for _ in files]
        self.figure = styled(QWidget(), "panel")
        layout = QGridLayout(self.figure)
        layout.setContentsMargins(0, 0, 0, 0)
        for side, (row, record) in enumerate(files):
            image = self.images[side]
            layout.addWidget(image, 0, side)
            layout.addWidget(self.spectra[side], 1, side)
            layout.setColumnStretch(side, 1)
            layout.setRowStretch(side, 1)
            image.title.setText(f"{row.name}  ·  {wording.outcome_label(row.outcome)}")
            image.drag_area.hide()
            image.show_map.hide()
            loading = partial(load, row, record.shown_seconds)
            self._background.run(f"side {side}", loading, partial(self._show, side, record), image.clear)
        self.images[0].canvas.link(self.images[1].canvas)
        self.spectra[0].map.link(self.spectra[1].map)
        for one, other in (self.spectra, self.spectra[::-1]):
            one.channel.currentIndexChanged.connect(other.channel.setCurrentIndex)
            one.residual.toggled.connect(other.residual.setChecked)
            one.contrast.valueChanged.connect(other.contrast.setValue)
        self.resize(min(parent.width() - 20, 3 * parent.height() // 2), parent.height() - 20)

    def _show(self, side: int, record: Record, loaded: Loaded) -> None:
        self.images[side].show_picture(loaded, record)
        self.spectra[side].show_source("Spectrum", loaded.power, peaks_of(record))
