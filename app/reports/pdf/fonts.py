"""Fonts to embed in a PDF, so that a name in any script reads the same in every viewer."""

from contextlib import suppress
from functools import cache

from reportlab.pdfbase import pdfmetrics, ttfonts

from ganscope.app.reports.plotting import BOLD_FONT_FILE, REGULAR_FONT_FILE, font_manager, ft2font

REGULAR, BOLD = "Regular", "Bold"
_OURS = {
    REGULAR: ttfonts.TTFont(REGULAR, REGULAR_FONT_FILE),
    BOLD: ttfonts.TTFont(BOLD, BOLD_FONT_FILE),
}
for _font in _OURS.values():
    pdfmetrics.registerFont(_font)


@cache
def font_of(character: str, preferred: str) -> str | None:
    """The name of a registered font that can draw the character."""
    for name in (preferred, REGULAR):
        if ord(character) in _OURS[name].face.charToGlyph:
            return name
    having = (path for path, codes in _system_fonts().items() if ord(character) in codes)
    return next(filter(None, map(_registered, having)), None)


@cache
def _system_fonts() -> dict[str, frozenset[int]]:
    fonts = {}
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):
            fonts[path] = frozenset(ft2font.FT2Font(path).get_charmap())
    return fonts


@cache
def _registered(path: str) -> str | None:
    """None for a font that ReportLab cannot embed, such as one with PostScript outlines."""
    name = f"System{len(pdfmetrics.getRegisteredFontNames())}"
    try:
        pdfmetrics.registerFont(ttfonts.TTFont(name, path))
    except ttfonts.TTFError:
        return None
    return name
