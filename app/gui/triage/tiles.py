"""Painting a file as a tile, for the gallery and the film strip."""

from collections.abc import Iterable

from PySide6.QtCore import QItemSelectionModel, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QGuiApplication, QPainter, QPen

from ganscope.app import wording
from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.theme import colours, outcome_colour
from ganscope.app.gui.triage.badges import Badge, analyst_badges, file_badges
from ganscope.app.gui.triage.columns import verdict_text
from ganscope.app.gui.triage.model import FileModel
from ganscope.app.gui.triage.thumbnails import Thumbnails

_GUTTER, _PADDING, _BADGE = 3, 5, 18
_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_STAND_INS = {"error": "file-alert-outline", "skipped": "file-outline", "waiting": "timer-sand"}


class TilePainter:
    def __init__(self, files: FileModel, thumbnails: Thumbnails) -> None:
        self._files, self.thumbnails = files, thumbnails
        self._font = QGuiApplication.font()
        self._font.setPointSizeF(0.92 * self._font.pointSizeF())
        self._bold = QFont(self._font)
        self._bold.setBold(True)
        self._line_height = QFontMetrics(self._font).height() + 1
        self.caption_height = 2 * self._line_height + 2

    def paint(
        self, painter: QPainter, places: dict[int, QRect], selection: QItemSelectionModel, captions: bool = True
    ) -> None:
        """`places` holds every tile in view, by its position in the list."""
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        spans = [range(span.top(), span.bottom() + 1) for span in selection.selection().toList()]
        current = selection.currentIndex().row()
        for position, place in places.items():
            row, card = self._files.at(position), place.adjusted(_GUTTER, _GUTTER, -_GUTTER, -_GUTTER)
            _paint_card(painter, card, any(position in span for span in spans), position == current)
            if captions:
                self._paint_captioned(painter, row, card.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING))
            else:
                self._paint_small(painter, row, card.adjusted(3, 3, -3, -3))
        side = max((place.width() for place in places.values()), default=0) * painter.device().devicePixelRatioF()
        self.thumbnails.want([self._files.at(position) for position in places], round(side))

    def _paint_captioned(self, painter: QPainter, row: Row, area: QRect) -> None:
        picture = area.adjusted(0, 0, 0, -self.caption_height)
        self._paint_picture(painter, row, picture)
        self._paint_badges(painter, file_badges(row, self._files.copies), picture, picture.top() + 2)
        self._paint_badges(painter, analyst_badges(row), picture, picture.bottom() - _BADGE - 1)
        line = QRect(area.left(), picture.bottom() + 4, area.width(), self._line_height)
        self._write(painter, line, row.name, QColor(colours().text), Qt.TextElideMode.ElideMiddle)
        line.translate(0, self._line_height)
        verdict, score = verdict_text(row), wording.score_text(row.score)
        self._write(painter, line, verdict, outcome_colour(row.outcome), Qt.TextElideMode.ElideRight)
        if painter.fontMetrics().horizontalAdvance(f"{verdict}  {score}") <= line.width():
            painter.setPen(QColor(colours().muted))
            painter.drawText(line, _LINE | Qt.AlignmentFlag.AlignRight, score)

    def _paint_small(self, painter: QPainter, row: Row, area: QRect) -> None:
        self._paint_picture(painter, row, area)
        chip = QRect(area.left(), area.top(), _BADGE, _BADGE)
        _fill(painter, chip, outcome_colour(row.outcome))
        painter.setFont(self._bold)
        painter.setPen(QColor(colours().panel))
        painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, verdict_text(row)[0])
        self._paint_badges(painter, analyst_badges(row), area, area.bottom() - _BADGE + 1)

    def _paint_picture(self, painter: QPainter, row: Row, area: QRect) -> None:
        if pixmap := self.thumbnails.get(row):
            painter.drawPixmap(
                _centred(pixmap.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio), area), pixmap
            )
        else:
            side = min(area.width(), area.height()) * 2 // 5
            icon(_stand_in(row), colours().disabled).paint(painter, _centred(QSize(side, side), area))

    def _paint_badges(self, painter: QPainter, badges: Iterable[Badge], area: QRect, top: int) -> None:
        painter.setFont(self._bold)
        left = area.left() + 2
        for badge in badges:
            text_width = painter.fontMetrics().horizontalAdvance(badge.text) + 4 if badge.text else 0
            chip = QRect(left, top, _BADGE + text_width, _BADGE)
            if chip.right() > area.right():
                return
            _fill(painter, chip, QColor(badge.colour))
            icon(badge.icon, "white").paint(painter, QRect(left + 1, top + 1, _BADGE - 2, _BADGE - 2))
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(chip.adjusted(_BADGE, 0, 0, 0), _LINE, badge.text)
            left = chip.right() + 3

    def _write(self, painter: QPainter, line: QRect, text: str, colour: QColor, elision: Qt.TextElideMode) -> None:
        painter.setFont(self._font)
        painter.setPen(colour)
        painter.drawText(line, _LINE, painter.fontMetrics().elidedText(text, elision, line.width()))


def _stand_in(row: Row) -> str:
    if row.integrity != "ok":
        return "file-question-outline"
    return _STAND_INS.get(row.outcome) or ("image-outline" if row.width else "folder-zip-outline")


def _paint_card(painter: QPainter, card: QRect, selected: bool, current: bool) -> None:
    theme = colours()
    painter.setBrush(QColor(theme.selected if selected else theme.tile))
    painter.setPen(QPen(QColor(theme.accent), 2.5 if current else 1) if selected or current else Qt.PenStyle.NoPen)
    painter.drawRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


def _fill(painter: QPainter, chip: QRect, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(chip, 4, 4)


def _centred(size: QSize, area: QRect) -> QRect:
    rectangle = QRect(area.topLeft(), size)
    rectangle.moveCenter(area.center())
    return rectangle
