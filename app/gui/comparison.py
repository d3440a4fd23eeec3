"""Several files at once: two side by side, or the mean spectrum of many."""

import threading
from contextlib import suppress
from functools import partial
from itertools import takewhile

from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from ganscope.app import wording
from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.gui.image_view import ImageView
from ganscope.app.gui.jobs import Background
from ganscope.app.gui.previews import Shown, load_shown
from ganscope.app.gui.spectrum_view import SpectrumView
from ganscope.app.gui.widgets import column, label
from ganscope.engines.media.picture import TILE
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.spectrum.display import Power, mean_power, pooled

MOST_POOLED = 200


class Comparison(QDialog):
    def __init__(self, parent: QWidget, files: list[tuple[Row, Record | None]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self._background = Background(self)
        self.finished.connect(self._background.close)
        self.images = [ImageView(self._background) for _ in files]
        self.spectra = [SpectrumView(self._background, profiles=False) for _ in files]
        self.figure = QWidget()
        layout = QGridLayout(self.figure)
        for side, (row, stored) in enumerate(files):
            record = stored or Record(path="")
            layout.addWidget(self.images[side], 0, side)
            layout.addWidget(self.spectra[side], 0, 2 + side)
            self.images[side].title.setText(row.name)
            self.images[side].region.hide()
            self.images[side].landmarks.setChecked(False)
            loading = partial(load_shown, row, record.shown_seconds)
            self._background.run(f"side {side}", loading, partial(self._show, side, record), self.images[side].clear)
        for position in range(4):
            layout.setColumnStretch(position, 1)
        self.images[0].canvas.link(self.images[1].canvas)
        self.spectra[0].canvas.link(self.spectra[1].canvas)
        for one, other in (self.spectra, self.spectra[::-1]):
            one.channel.currentIndexChanged.connect(other.channel.setCurrentIndex)
            one.residual.toggled.connect(other.residual.setChecked)
            one.contrast.valueChanged.connect(other.contrast.setValue)
        self.resize(parent.width() - 20, parent.width() // 4 + 200)

    def _show(self, side: int, record: Record, shown: Shown) -> None:
        self.images[side].show_picture(shown.preview, shown.overview, record)
        self.spectra[side].show_source(
            wording.outcome_label(record.verdict or "waiting"),
            shown.power,
            record.spectrum.peaks if record.spectrum else None,
        )


class MeanSpectrum(QDialog):
    def __init__(self, parent: QWidget, rows: list[Row]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mean spectrum")
        self._rows = rows[:: -(-len(rows) // MOST_POOLED)]
        self._closing = threading.Event()
        background = Background(self)
        self.finished.connect(lambda: self._closing.set())
        self.finished.connect(background.close)
        self.spectrum = SpectrumView(background)
        self.spectrum.residual.setChecked(True)
        self.spectrum.clear("Reading the files…")
        self.spectrum.show_source("Mean", self._mean)
        text = (
            f"{len(self._rows):,} of {len(rows):,} selected files; those under {TILE} px, moved or changed are left out. "
            "Scenes average away and what the files share remains: a generator's fingerprint, a camera's, or JPEG's grid."
        )
        self.figure = QWidget()
        column(label(text), self.spectrum, parent=self.figure, grow=self.spectrum)
        self.resize(640, min(820, parent.height() - 30))

    def _mean(self, channel: str, residual: bool) -> Power:
        powers = []
        for row in takewhile(lambda _: not self._closing.is_set(), self._rows):
            with suppress(Problem):
                powers.append(mean_power(load_preview(row).image, channel, residual, tile=TILE))
        if not powers:
            raise Problem("None of the files could be used.")
        return pooled(powers)
