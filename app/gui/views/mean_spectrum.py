"""The mean spectrum of many files."""

import threading
from contextlib import suppress
from math import ceil
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.layout import column, styled
from ganscope.app.gui.kit.text import hint, label
from ganscope.app.gui.views.spectrum_view import SpectrumView
from ganscope.engines.media.picture import TILE
from ganscope.engines.problems import Problem
from ganscope.engines.spectrum.display import Power, mean_power, pooled

Member = TypeVar("Member")
MOST_POOLED = 200
_HOW_TO_READ = (
    f"Files under {TILE} px, moved or changed are left out. Scenes average away, and what the files share remains: "
    "a generator's fingerprint, a camera's, or JPEG's grid."
)


def evenly_chosen(members: list[Member], most: int) -> list[Member]:
    return members[:: max(1, ceil(len(members) / most))]


class MeanSpectrum(QDialog):
    _counted = Signal(str)

    def __init__(self, parent: QWidget, rows: list[Row]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mean spectrum")
        self._rows, self._selected = evenly_chosen(rows, MOST_POOLED), len(rows)
        self._closing = threading.Event()
        background = Background(self)
        self.finished.connect(lambda: self._closing.set())
        self.finished.connect(background.close)
        self.summary = label("Reading the files…", bold=True)
        self._counted.connect(self.summary.setText)
        self.spectrum = SpectrumView(background, with_typical=False)
        self.spectrum.residual.setChecked(True)
        self.spectrum.show_source("Mean", self._mean)
        self.figure = styled(QWidget(), "panel")
        column(
            self.summary, hint(_HOW_TO_READ), self.spectrum, parent=self.figure, grow=self.spectrum, margin=10, gap=2
        )
        self.resize(600, min(740, parent.height() - 30))

    def _mean(self, channel: str, residual: bool) -> Power:
        powers = []
        for row in self._rows:
            if self._closing.is_set():
                break
            with suppress(Problem):
                powers.append(mean_power(load_preview(row).image, channel, residual, tile=TILE))
        self._counted.emit(f"The mean of {len(powers):,} of the {self._selected:,} selected files")
        if not powers:
            raise Problem("None of the files could be used.")
        return pooled(powers)
