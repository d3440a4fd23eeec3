"""Many faces' landmarks where they lie in their pictures. A StyleGAN batch has every pair of eyes in one place."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QDialog, QGraphicsRectItem, QWidget

from ganscope.app.gui.kit.layout import column, styled
from ganscope.app.gui.kit.plots import FAKE, GREY, REAL, Canvas, chains
from ganscope.app.gui.kit.text import hint, label
from ganscope.app.gui.views.face_figures import placed_faces
from ganscope.app.wording import counted
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record

MOST_OVERLAID = 500
_EYES = slice(36, 42), slice(42, 48)
_HOW_TO_READ = (
    "Each picture's largest face, placed as it lies in the picture; dots are the eyes. StyleGAN draws every pair of eyes "
    "in the same two spots. So do tools that crop real portraits, so this shows a common origin and proves no more."
)


class FaceOverlay(QDialog):
    def __init__(self, parent: QWidget, records: list[Record], selected: int) -> None:
        faces, in_stylegan_place = placed_faces(records)
        if not len(faces):
            raise Problem("No face was found in those files.")
        super().__init__(parent)
        self.setWindowTitle("Faces overlaid")
        self.canvas = Canvas("Faces overlaid")
        frame = QGraphicsRectItem(0, 0, 1, 1)
        frame.setPen(pg.mkPen(GREY))
        faint = pg.mkColor(REAL)
        faint.setAlphaF(max(0.06, len(faces) ** -0.5))
        self.canvas.addItem(frame)
        for face in faces:
            self.canvas.addItem(pg.PlotCurveItem(*chains(face, OUTLINES), pen=pg.mkPen(faint), connect="finite"))
        eyes = np.concatenate([faces[:, eye].mean(axis=1) for eye in _EYES])
        self.eyes = pg.ScatterPlotItem(pos=eyes, size=5, pen=None, brush=f"{FAKE}b0")
        self.canvas.addItem(self.eyes)
        self.canvas.show_extent(QRectF(0, 0, 1, 1))
        read = counted(selected, "file") if len(records) == selected else f"{len(records):,} of {selected:,} files"
        self.summary = label(
            f"{counted(len(faces), 'face')} in {read}; {in_stylegan_place:,} with the eyes where StyleGAN puts them.",
            bold=True,
        )
        self.figure = styled(QWidget(), "panel")
        column(self.summary, self.canvas, hint(_HOW_TO_READ), parent=self.figure, grow=self.canvas, margin=10)
        self.resize(620, min(740, parent.height() - 30))
