"""Laying a report's blocks out as a PDF."""

import io
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas

from ganscope.app.reports.document import Block, Picture, Table
from ganscope.app.reports.figures import FIGURE_INCHES
from ganscope.app.reports.fonts import BOLD, REGULAR, font_of

_MARGIN = 48
_WIDTH = A4[0] - 2 * _MARGIN - 12
# ReportLab measures a table again for each page it splits over, so long ones are cut first.
_TABLE_ROWS = 100


def _style(name: str, font: str, size: float, **options: Any) -> ParagraphStyle:
    return ParagraphStyle(name, fontName=font, fontSize=size, leading=1.3 * size, bulletFontName=REGULAR, **options)


_STYLES = {
    style.name: style
    for style in (
        _style("title", BOLD, 18, spaceAfter=10),
        _style("heading", BOLD, 12, spaceBefore=12, spaceAfter=4),
        _style("item", BOLD, 12, spaceAfter=6),
        _style("verdict", BOLD, 14, spaceAfter=3),
        _style("body", REGULAR, 9, spaceAfter=5),
        _style("bullet", REGULAR, 8.5, spaceAfter=2, leftIndent=10),
        _style("cell", REGULAR, 7.5),
        _style("label", BOLD, 7),
    )
}
_RULED = platypus.TableStyle(
    [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, "#c5cad1"),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
    ]
)


def write_pdf(blocks: list[Block], path: Path, title: str) -> None:
    def number_page(canvas: Canvas, _: object) -> None:
        canvas.setFont(REGULAR, 7)
        canvas.drawRightString(A4[0] - _MARGIN, _MARGIN / 2, f"GANscope report · page {canvas.getPageNumber()}")

    margins: dict[str, Any] = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    document = platypus.SimpleDocTemplate(str(path), pagesize=A4, title=title, creator="GANscope", **margins)
    document.build([part for block in blocks for part in _flowables(block)], number_page, number_page)


def _flowables(block: Block) -> Iterator[platypus.Flowable]:
    if isinstance(block, Picture):
        yield platypus.Image(io.BytesIO(block.jpeg), _WIDTH, _WIDTH * FIGURE_INCHES[1] / FIGURE_INCHES[0])
    elif isinstance(block, Table):
        header = [[_paragraph(cell, "label") for cell in block.header]] if block.header else []
        for start in range(0, len(block.rows), _TABLE_ROWS):
            rows = [
                [_paragraph(cell, "cell" if column or header else "label") for column, cell in enumerate(row)]
                for row in block.rows[start : start + _TABLE_ROWS]
            ]
            widths = [share * _WIDTH for share in block.widths]
            yield platypus.Table(
                header + rows, widths, style=_RULED, repeatRows=len(header), splitInRow=1, spaceBefore=4
            )
    else:
        if block.style == "item":
            yield platypus.PageBreak()
        yield _paragraph(block.text, block.style)


def _paragraph(text: str, style: str) -> platypus.Paragraph:
    markup = "<br/>".join(map(_markup, text.strip().split("\n")))
    return platypus.Paragraph(markup, _STYLES[style], "•" if style == "bullet" else None)


def _markup(line: str) -> str:
    """A paragraph reads markup, so the text is escaped. A character that no font has is spelt as its code point."""
    parts = []
    for font, run in groupby(line, font_of):
        part = "".join(run)
        safe = escape(part if font else part.encode("unicode_escape").decode(), quote=False)
        parts.append(safe if font in (REGULAR, None) else f'<font name="{font}">{safe}</font>')
    return "".join(parts)
