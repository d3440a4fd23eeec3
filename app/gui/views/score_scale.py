"""The score among the three verdicts' ranges."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ganscope.app import wording
from ganscope.app.gui.kit.theme import colours, outcome_colour
from ganscope.engines.record import Record

_LEAST = 0.001


class ScoreScale(QWidget):
    """On a log-odds axis, so that 0.99 and 0.999 can be told apart."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Score scale")
        self.setFixedSize(132, 24)
        self._record: Record | None = None

    def show_score(self, record: Record | None) -> None:
        self._record = record
        self.setVisible(bool(record and record.score is not None and record.threshold))
        if record and record.threshold:
            self.setToolTip(f"“Likely generated” starts at a score of {record.threshold:.3f}.")
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        record = self._record
        if not record or record.score is None:
            return
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        edges = [self._x(score) for score in (0, record.clear_below or 0, record.threshold or 1, 1)]
        outcomes = ("no_artifacts_found", "inconclusive", "likely_generated")
        for outcome, left, right in zip(outcomes, edges, edges[1:], strict=False):
            zone, colour = QRectF(left, 6, max(0, right - left - 1), 14), outcome_colour(outcome)
            painter.setPen(colour)
            colour.setAlpha(60)
            painter.fillRect(zone, colour)
            painter.drawText(zone, Qt.AlignmentFlag.AlignCenter, wording.OUTCOMES[outcome][0])
        x, ink = self._x(record.score), QColor(colours().text)
        painter.setPen(ink)
        painter.setBrush(ink)
        painter.drawPolygon([QPointF(x - 4, 1), QPointF(x + 4, 1), QPointF(x, 7)])
        painter.drawLine(QPointF(x, 7), QPointF(x, 20))

    def _x(self, score: float) -> float:
        share = 0.5 + _log_odds(min(max(score, _LEAST), 1 - _LEAST)) / (2 * _log_odds(1 - _LEAST))
        return 5 + (self.width() - 10) * share


def _log_odds(score: float) -> float:
    return math.log(score / (1 - score))
