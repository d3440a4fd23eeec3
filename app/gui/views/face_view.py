"""Where a face's score falls among real and generated faces, and its points among real faces' points."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QWidget

from ganscope.app.gui.kit.controls import choice, offer
from ganscope.app.gui.kit.layout import column, holding, row
from ganscope.app.gui.kit.plots import FAKE, GREY, REAL, Canvas, Plot, chains
from ganscope.app.gui.kit.text import hint, label
from ganscope.app.gui.views.face_figures import ScoreSpread, spread_outlines
from ganscope.app.wording import score_text
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.landmarks.reference import UNUSUAL, FaceReference, face_scores
from ganscope.engines.models.file import Model
from ganscope.engines.record import Face

_KEY = f"Grey: real faces' mean and spread.  ● this face.  ◆ beyond {UNUSUAL} standard deviations."


class FaceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._faces: list[Face] = []
        self._model: Model | None = None
        self._reference: FaceReference | None = None
        self._spread: ScoreSpread | None = None
        self.which = choice("Face", {}, self._draw)
        self.summary, self.points_text = label(), hint()
        self._build_scores()
        self._build_canvas()
        self.densities = [self._density_plot(axis) for axis in "xy"]
        paper = row(self.canvas, column(*self.densities, gap=0))
        paper.setStretch(0, 2)
        paper.setStretch(1, 3)
        self._figures = holding(column(self.scores, paper, self.points_text, grow=paper, gap=4))
        policy = self._figures.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._figures.setSizePolicy(policy)
        heading = row(self.which, self.summary, grow=self.summary)
        column(heading, self._figures, parent=self, grow=self._figures, margin=8, gap=4)
        self.show_faces({}, "")

    def use_model(self, model: Model | None) -> None:
        """None when the results on show are another model's, whose scores this one's say nothing about."""
        self.scores.setVisible(model is not None)
        self._spread = self._spread if model else None
        if model and not (self._spread and self._model and self._model.sha256 == model.sha256):
            self._spread = ScoreSpread(*face_scores(model))
            for curve, shares in zip(self._score_curves, self._spread.shares, strict=True):
                curve.setData(self._spread.edges, shares)
            # The top is left to the key.
            self.scores.setYRange(0, 1.8 * np.max(self._spread.shares), padding=0)
        self._model = model

    def use_reference(self, reference: FaceReference) -> None:
        self._reference = reference
        self._mean.setData(*chains(reference.real_mean, OUTLINES), connect="finite")
        self._ellipses.setData(*spread_outlines(reference), connect="finite")
        for axis, plot in enumerate(self.densities):
            real, fake, _ = plot.listDataItems()
            real.setData(reference.bin_centres, reference.real_density[axis])
            fake.setData(reference.bin_centres, reference.fake_density[axis])

    def show_faces(self, faces: dict[str, Face], otherwise: str) -> None:
        self._faces = list(faces.values())
        offer(self.which, list(faces))
        self.which.setVisible(len(faces) > 1)
        self._figures.setVisible(bool(faces))
        self.summary.setText(otherwise)
        self._draw()

    def _build_scores(self) -> None:
        self.scores = Plot("The scores of real and generated faces")
        self.scores.setFixedHeight(100)
        self.scores.hideAxis("left")
        self.scores.setXRange(0, 1)
        self.scores.legend(corner=(2, 1), columns=2)
        self._score_curves = []
        for name, colour, dashed in (("Real faces", REAL, False), ("Generated faces", FAKE, True)):
            curve = self.scores.line(colour, name, dashed)
            curve.opts["stepMode"] = "center"
            curve.setFillLevel(0)
            curve.setFillBrush(f"{colour}40")
            self._score_curves.append(curve)
        self.marker = self.scores.addLine(x=0, pen=pg.mkPen(GREY, width=3))
        self.marker.setSpan(0, 0.62)
        self.marker.addMarker("v", position=0.8, size=11)

    def _build_canvas(self) -> None:
        self.canvas = Canvas("Aligned face")
        self.canvas.setMinimumHeight(190)
        self._mean = pg.PlotCurveItem(pen=pg.mkPen(135, 140, 148, 170))
        self._ellipses = pg.PlotCurveItem(pen=pg.mkPen(135, 140, 148, 110))
        self.usual = pg.ScatterPlotItem(size=5, pen=None, brush=REAL)
        self.unusual = pg.ScatterPlotItem(size=10, pen=None, brush=FAKE, symbol="d")
        for item in (self._mean, self._ellipses, self.usual, self.unusual):
            self.canvas.addItem(item)
        self.canvas.show_extent(QRectF(-0.08, -0.08, 1.16, 1.16))

    def _density_plot(self, axis: str) -> Plot:
        plot = Plot(f"Density over {axis}", f"Points over {axis}; ticks are this face's")
        plot.setSizePolicy(self.canvas.sizePolicy())
        plot.hideAxis("left")
        plot.setXRange(-0.08, 1.08, padding=0)
        plot.line(REAL)
        plot.line(FAKE, dashed=True)
        plot.line(GREY)
        return plot

    def _draw(self) -> None:
        if not (self._faces and self._reference):
            return
        face = self._faces[self.which.currentIndex()]
        aligned, unusual = self._reference.compare(face.landmarks)
        self.usual.setData(pos=aligned[~unusual])
        self.unusual.setData(pos=aligned[unusual])
        for axis, plot in enumerate(self.densities):
            height = self._reference.real_density[axis].max() / 7
            ticks = np.repeat(aligned[:, axis], 2), np.tile([-height, 0], len(aligned))
            plot.listDataItems()[-1].setData(*ticks, connect="pairs")
        self.points_text.setText(f"{_KEY}\nUnusual points: {unusual.sum()} of 68; pose and expression move them too.")
        self.marker.setVisible(face.score is not None)
        self.marker.setValue(face.score or 0)
        self.summary.setText(self._standing(face))

    def _standing(self, face: Face) -> str:
        if face.score is None:
            return f"Its geometry was not scored: it is {face.unscored_because}."
        scored = f"Its geometry scores {score_text(face.score)}"
        return f"{scored}, {self._spread.standing_of(face.score)}." if self._spread else f"{scored}."
