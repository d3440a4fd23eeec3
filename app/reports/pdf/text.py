"""Plain text in any script as a PDF's paragraph."""

import textwrap
import unicodedata
from functools import partial
from html import escape
from itertools import groupby
from typing import Any

from arabic_reshaper import ArabicReshaper
from bidi import get_base_level, get_display
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph

from ganscope.app.reports.blocks import COLOURS, INK
from ganscope.app.reports.pdf.fonts import BOLD, REGULAR, font_of
from ganscope.engines.files import displayable

FAINT = "#555d68"
# In ems: wider than nearly any line's mean letter.
_LETTER_WIDTH = 0.62
# A name keeps its vowel marks. The font has no glyph for that ligature.
_ARABIC = ArabicReshaper({"delete_harakat": False, "shift_harakat_position": True, "ARABIC LIGATURE ALLAH": False})
_PROSE = ("body", "quotation")


def _style(name: str, font: str, size: float, colour: str = INK, **options: Any) -> ParagraphStyle:
    return ParagraphStyle(
        name,
        fontName=font,
        fontSize=size,
        leading=1.3 * size,
        textColor=HexColor(colour),
        bulletFontName=REGULAR,
        **options,
    )


STYLES = {
    style.name: style
    for style in (
        _style("title", BOLD, 19, spaceAfter=8),
        _style("section", BOLD, 14, spaceBefore=18, spaceAfter=6),
        _style("minor section", BOLD, 11.5, spaceBefore=12, spaceAfter=5),
        _style("heading", BOLD, 9.5, spaceBefore=9, spaceAfter=3),
        _style("banner", BOLD, 11.5, spaceAfter=2),
        _style("body", REGULAR, 9, spaceAfter=4),
        _style("quotation", REGULAR, 9, spaceAfter=4, leftIndent=12, rightIndent=12),
        _style("caution", BOLD, 8.5, COLOURS["inconclusive"], spaceBefore=4, spaceAfter=4),
        _style("bullet", REGULAR, 9, spaceAfter=2, leftIndent=10),
        _style("caption", REGULAR, 7, FAINT, spaceAfter=3),
        _style("large cell", REGULAR, 8.5),
        _style("large label", BOLD, 8.5),
        _style("cell", REGULAR, 7.5),
        _style("label", BOLD, 7),
        _style("panel caption", REGULAR, 6.5),
        _style("panel title", BOLD, 6.5),
    )
}


def paragraph(text: str, style_name: str, width: float, colour: str | None = None) -> Paragraph:
    style = STYLES[style_name]
    if colour:
        style = style.clone(style_name, textColor=colour)
    lines = displayable(text.strip(), keep_lines=True).split("\n")
    if not text.isascii():
        # Names and paths run from the left whatever they start with, so that the extension stays at the end.
        from_right = style_name in _PROSE and get_base_level(text) == 1
        letters = int((width - style.leftIndent - style.rightIndent) / (_LETTER_WIDTH * style.fontSize))
        lines = [drawn for line in lines for drawn in _as_drawn(line, max(letters, 1), from_right)]
        if from_right:
            style = style.clone(style_name, alignment=TA_RIGHT)
    markup = "<br/>".join(_markup(line, style.fontName) for line in lines)
    return Paragraph(markup, style, "•" if style_name == "bullet" else None)


def _as_drawn(line: str, letters: int, from_right: bool) -> list[str]:
    """ReportLab draws from left to right. So Arabic and Hebrew are joined, then broken into lines, then turned."""
    if not any(unicodedata.bidirectional(character) in ("R", "AL") for character in line):
        return [line]
    parts = textwrap.wrap(_ARABIC.reshape(line), letters)
    return [get_display(part, base_dir="R" if from_right else "L") for part in parts]


def _markup(line: str, own_font: str) -> str:
    """A paragraph reads markup, so the text is escaped. A character that no font has is spelt as its code point."""
    if line.isascii():
        return escape(line, quote=False)
    parts = []
    for font, run in groupby(line, partial(font_of, preferred=own_font)):
        part = "".join(run)
        safe = escape(part if font else part.encode("unicode_escape").decode(), quote=False)
        parts.append(safe if font in (own_font, None) else f'<font name="{font}">{safe}</font>')
    return "".join(parts)
