"""Fonts to embed in a PDF, so that a name in any script reads the same in every viewer."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager, ft2font
from reportlab.pdfbase import pdfmetrics, ttfonts

REGULAR, BOLD = "Regular", "Bold"
_BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_REGULAR_FONT = ttfonts.TTFont(REGULAR, _BUNDLED / "DejaVuSans.ttf")
pdfmetrics.registerFont(_REGULAR_FONT)
pdfmetrics.registerFont(ttfonts.TTFont(BOLD, _BUNDLED / "DejaVuSans-Bold.ttf"))


@cache
def font_of(character: str) -> str | None:
    """The name of a registered font that can draw the character."""
    if not character.isprintable():
        return None
    if ord(character) in _REGULAR_FONT.face.charToGlyph:
        return REGULAR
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
