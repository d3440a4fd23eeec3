"""An aligned face among real ones, and among the densities of real and generated faces."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from ganscope.app.gui.plots import FAKE, REAL, Canvas, Plot, chains
from ganscope.app.gui.widgets import choice, column, label, row
from ganscope.app.wording import score_text
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.landmarks.reference import UNUSUAL, FaceReference
from ganscope.engines.record import Face

_KEY = f"Grey: real faces' mean and spread.  ● this face.  ◆ beyond {UNUSUAL} standard deviations."


class FaceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._faces: list[Face] = []
        self._reference: FaceReference | None = None
        self.which = choice("Face", {}, self._draw)
        self.summary = label()
        self.canvas = Canvas("Aligned face")
        self._mean = pg.PlotCurveItem(pen=pg.mkPen(135, 140, 148, 170))
        self._spread = pg.PlotCurveItem(pen=pg.mkPen(135, 140, 148, 110))
        self.usual = pg.ScatterPlotItem(size=6, pen=None, brush=REAL)
        self.unusual = pg.ScatterPlotItem(size=11, pen=None, brush=FAKE, symbol="d")
        for item in (self._mean, self._spread, self.usual, self.unusual):
            self.canvas.addItem(item)
        self.canvas.show_extent(QRectF(-0.08, -0.08, 1.16, 1.16))
        self.densities = [
            Plot(f"Density over {axis}", f"Density of points over {axis}; ticks are this face") for axis in "xy"
        ]
        self._curves = []
        for plot in self.densities:
            plot.setFixedHeight(112)
            plot.hideAxis("left")
            plot.setXRange(-0.08, 1.08, padding=0)
            plot.legend(corner=(-2, 1))
            dashed = pg.mkPen(FAKE, dash=(4, 3))
            self._curves.append(
                (plot.plot(pen=REAL, name="Real"), plot.plot(pen=dashed, name="GAN"), plot.plot(pen="#858a93"))
            )
        self._figures = QWidget()
        column(
            self.canvas, label(_KEY, scale=0.9), *self.densities, parent=self._figures, grow=self.canvas
        ).setContentsMargins(0, 0, 0, 0)
        policy = self._figures.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._figures.setSizePolicy(policy)
        column(row(self.which, self.summary, grow=self.summary), self._figures, parent=self, grow=self._figures)
        self.show_faces([], "")

    def set_reference(self, reference: FaceReference) -> None:
        self._reference = reference
        self._mean.setData(*chains(reference.real_mean, OUTLINES), connect="finite")
        angles = np.append(np.linspace(0, 2 * np.pi, 20), np.nan)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        ellipses = reference.real_mean[:, None] + reference.real_spread[:, None] * circle
        self._spread.setData(*ellipses.reshape(-1, 2).T, connect="finite")
        for axis, (real, fake, _) in enumerate(self._curves):
            real.setData(reference.bin_centres, reference.real_density[axis])
            fake.setData(reference.bin_centres, reference.fake_density[axis])

    def show_faces(self, faces: list[Face], otherwise: str) -> None:
        self._faces = []
        self.which.clear()
        self.which.addItems([f"Face {number}" for number in range(1, len(faces) + 1)])
        self.which.setVisible(len(faces) > 1)
        self._figures.setVisible(bool(faces))
        self.summary.setText(otherwise)
        self._faces = faces
        self._draw()

    def _draw(self) -> None:
        if not (self._faces and self._reference):
            return
        face = self._faces[self.which.currentIndex()]
        aligned, unusual = self._reference.compare(face.landmarks)
        self.usual.setData(pos=aligned[~unusual])
        self.unusual.setData(pos=aligned[unusual])
        for axis, (*_, ticks) in enumerate(self._curves):
            height = self._reference.real_density[axis].max() / 7
            ticks.setData(np.repeat(aligned[:, axis], 2), np.tile([-height, 0], 68), connect="pairs")
        scored = (
            f"Not scored: it is {face.unscored_because}." if face.score is None else f"Score {score_text(face.score)}."
        )
        self.summary.setText(f"{scored} Unusual points: {unusual.sum()} of 68; pose and expression move them too.")
