"""Widgets that show text. Qt reads markup wherever text looks like it, so each one keeps users' text plain."""

import html
from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QTextBrowser

from ganscope.app.gui.kit.layout import styled


def label(text: str = "", bold: bool = False, scale: float = 1.0, wrap: bool = True) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = widget.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


def hint(text: str = "", wrap: bool = True) -> QLabel:
    return styled(label(text, scale=0.92, wrap=wrap), "muted")


def markup_label(scale: float = 1.0) -> QLabel:
    """For the markup that this module's functions make."""
    widget = label(scale=scale)
    widget.setTextFormat(Qt.TextFormat.RichText)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setMinimumWidth(1)
    return widget


class OneLine(QLabel):
    """A label that shortens its text to fit, so that a long name never widens the window."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, _: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        QPainter(self).drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


class TextPage(QTextBrowser):
    """A scrolling page of this module's markup, which can be selected and copied."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(10)


def paragraph(text: str) -> str:
    return f"<p style='white-space: pre-wrap; margin: 0 0 4px'>{html.escape(text)}</p>"


def heading(text: str) -> str:
    return f"<p style='margin: 6px 0 2px'><b>{html.escape(text)}</b></p>"


def bullets(texts: Iterable[str], bullet: str = "•") -> str:
    lines = (f"<tr><td width='14'>{bullet}</td><td>{html.escape(text)}</td></tr>" for text in texts)
    return f"<table cellspacing='1'>{''.join(lines)}</table>"


def facts(named: Iterable[Sequence[str]], name_width: int = 140) -> str:
    lines = (
        f"<tr><td width='{name_width}'><b>{html.escape(name)}</b></td>"
        f"<td style='white-space: pre-wrap'>{html.escape(value)}</td></tr>"
        for name, value in named
    )
    return f"<table width='100%' cellspacing='0' cellpadding='2'>{''.join(lines)}</table>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], padding: int = 3) -> str:
    rule = "border-bottom: 1px solid rgba(128, 128, 128, 90)"

    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag} align='left' style='{rule}'>{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

    lines = [line(header, "th"), *(line(cells, "td") for cells in rows)]
    return f"<table width='100%' style='border-collapse: collapse' cellpadding='{padding}'>{''.join(lines)}</table>"
