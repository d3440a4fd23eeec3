"""The verdict with its reasons, and the analyst's review and note."""

import html
import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QPlainTextEdit, QScrollArea, QToolButton, QWidget

from ganscope.app import wording
from ganscope.app.casework.rows import INTEGRITY, REVIEWS, Review, Row
from ganscope.app.gui.preferences import outcome_colour
from ganscope.app.gui.widgets import column, label, plainly_checkable, row, tooltip
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES, title_of


class ScoreScale(QWidget):
    """The score among the three verdicts' ranges, on a log-odds axis so that 0.99 and 0.999 can be told apart."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Score scale")
        self.setFixedHeight(24 + self.fontMetrics().height())
        self.record: Record | None = None

    def paintEvent(self, _: QPaintEvent) -> None:
        record = self.record
        if not record or record.score is None:
            return
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        edges = [self._x(score) for score in (0, record.clear_below or 0, record.threshold or 1, 1)]
        for outcome, left, right in zip(
            ("no_artifacts_found", "inconclusive", "likely_generated"), edges, edges[1:], strict=False
        ):
            zone, colour = QRectF(left, 8, right - left - 1, 14), outcome_colour(outcome)
            painter.setPen(colour)
            colour.setAlpha(70)
            painter.fillRect(zone, colour)
            painter.drawText(zone, Qt.AlignmentFlag.AlignCenter, wording.OUTCOMES[outcome][0])
        painter.setPen(self.palette().text().color())
        for score in (0.01, 0.1, 0.5, 0.9, 0.99):
            painter.drawText(
                QRectF(self._x(score) - 25, 23, 50, self.height()), Qt.AlignmentFlag.AlignHCenter, f"{score:g}"
            )
        x = self._x(record.score)
        painter.setBrush(self.palette().text())
        painter.drawPolygon([QPointF(x - 5, 0), QPointF(x + 5, 0), QPointF(x, 8)])
        painter.drawLine(QPointF(x, 8), QPointF(x, 22))

    def _x(self, score: float) -> float:
        reach = math.log(999)
        score = min(max(score, 0.001), 0.999)
        return 6 + (self.width() - 12) * (math.log(score / (1 - score)) + reach) / (2 * reach)


class VerdictCard(QWidget):
    def __init__(self, mark: Callable[[Review], None]) -> None:
        super().__init__()
        self._outcome = "waiting"
        self.headline = label(bold=True, scale=1.5)
        self.meaning, self.likelihood, self.reasons, self.rates = label(), label(), label(), label(scale=0.9)
        self.reasons.setTextFormat(Qt.TextFormat.RichText)
        self.scale = ScoreScale()
        engines = QGridLayout()
        self.engines = {
            engine: (label(title, bold=True), label())
            for engine, title in zip(ENGINES, map(title_of, ENGINES), strict=True)
        }
        for line, (title, result) in enumerate(self.engines.values()):
            engines.addWidget(title, line, 0, Qt.AlignmentFlag.AlignTop)
            engines.addWidget(result, line, 1)
        engines.setColumnStretch(1, 1)
        self.sheet = QWidget()
        column(
            self.headline,
            self.meaning,
            self.scale,
            self.likelihood,
            engines,
            self.reasons,
            self.rates,
            None,
            parent=self.sheet,
        ).setSpacing(9)
        for text in (self.meaning, self.likelihood, self.reasons, self.rates):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setMinimumWidth(1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setAccessibleName("Verdict")
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(self.sheet)
        self.reviews: dict[Review, QToolButton] = {}
        choices: dict[Review, str] = {"confirmed": "C", "dismissed": "D", "to_check": "T"}
        for review, key in choices.items():
            self.reviews[review] = QToolButton()
            self.reviews[review].setText(REVIEWS[review])
            plainly_checkable(self.reviews[review]).setCheckable(True)
            self.reviews[review].setToolTip(f"Key: {key}")
            self.reviews[review].clicked.connect(
                partial(lambda review, checked: mark(review if checked else ""), review)
            )
        self.note = QPlainTextEdit(placeholderText="Note (N)", tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setAcceptDrops(False)
        self.note.setFixedHeight(4 * self.fontMetrics().height())
        column(scroll, row(*self.reviews.values(), None), self.note, parent=self, grow=scroll)

    def show_verdict(self, file: Row | None, record: Record | None, earlier: bool) -> None:
        self._outcome = file.outcome if file else "waiting"
        self._colour_headline()
        self.headline.setText(wording.outcome_label(self._outcome) if file else "")
        cautions = (
            record and earlier and "An earlier result, not from the models in use.",
            file and INTEGRITY.get(file.integrity),
            file and file.preliminary and "Preliminary: only the spectrum engine has run.",
        )
        meaning = (file and file.error) or wording.MEANINGS.get(self._outcome)
        self.meaning.setText(" ".join(text for text in (*cautions, meaning) if isinstance(text, str)))
        self.scale.record = record
        self.scale.setVisible(bool(record and record.score is not None))
        self.scale.update()
        ratio = record and record.likelihood_ratio
        self.likelihood.setText(
            f"Score {wording.score_text(record.score)}. {wording.likelihood_text(ratio)}" if record and ratio else ""
        )
        results = {result.engine: result for result in record.engines} if record else {}
        for engine, (title, value) in self.engines.items():
            title.setVisible(engine in results)
            value.setVisible(engine in results)
            if result := results.get(engine):
                value.setText(wording.score_text(result.score) or "did not judge")
                value.setToolTip(tooltip(result.summary))
        bullets = (
            f"<tr><td>•&nbsp;</td><td>{html.escape(reason)}</td></tr>" for reason in (record.reasons if record else ())
        )
        self.reasons.setText(f"<table cellspacing='2'>{''.join(bullets)}</table>")
        self.rates.setText(wording.error_rate_text(record) if record else "")
        self.note.setEnabled(file is not None)
        self.show_review(file)

    def show_review(self, file: Row | None) -> None:
        for review, button in self.reviews.items():
            button.setEnabled(file is not None)
            button.setChecked(file is not None and file.review == review)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._colour_headline()

    def _colour_headline(self) -> None:
        palette = self.headline.palette()
        palette.setColor(QPalette.ColorRole.WindowText, outcome_colour(self._outcome))
        self.headline.setPalette(palette)
