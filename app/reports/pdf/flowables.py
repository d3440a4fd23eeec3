"""How each kind of block looks on a page."""

import io
from collections.abc import Iterator, Sequence

from reportlab import platypus
from reportlab.lib.pagesizes import A4

from ganscope.app.reports.blocks import INK, RULE, Banner, Blanks, Gallery, Illustration, Panel, Table, Text
from ganscope.app.reports.pdf.text import paragraph

MARGIN = 50
WIDTH, HEIGHT = (side - 2 * MARGIN for side in A4)
_GAP = 6
# ReportLab measures a table again for each page it splits over, so long ones are cut first.
_TABLE_ROWS = 200
_TALL_LETTERS = 700
_FLUSH: list[tuple] = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]


def flowables(block: Text | Banner | Table | Illustration | Gallery | Blanks) -> Iterator[platypus.Flowable]:
    match block:
        case Text():
            if block.style == "heading":
                yield platypus.CondPageBreak(0.12 * HEIGHT)
            yield paragraph(block.text, block.style, WIDTH)
        case Banner():
            yield _banner(block)
        case Table():
            if block.caption:
                yield platypus.CondPageBreak(0.1 * HEIGHT)
                yield paragraph(block.caption, "caption", WIDTH)
            yield from _table(block)
        case Illustration():
            yield _image(block, WIDTH, HEIGHT)
        case Gallery():
            for start in range(0, len(block.panels), block.columns):
                yield _gallery_row(block.panels[start : start + block.columns], block)
        case Blanks():
            yield _blanks(block)


def _banner(banner: Banner) -> platypus.Table:
    width = WIDTH - 3 * _GAP
    words = [paragraph(banner.title, "banner", width, banner.colour), paragraph(banner.text, "body", width)]
    style: list[tuple] = [
        ("LINEBEFORE", (0, 0), (0, 0), 3, banner.colour, "butt"),
        ("BACKGROUND", (0, 0), (0, 0), "#f3f4f6"),
        ("LEFTPADDING", (0, 0), (0, 0), 2 * _GAP),
        ("TOPPADDING", (0, 0), (0, 0), 5),
        ("BOTTOMPADDING", (0, 0), (0, 0), _GAP),
    ]
    return platypus.Table([[words]], [WIDTH], style=style, splitInRow=1, spaceAfter=_GAP)


def _table(table: Table) -> Iterator[platypus.Table]:
    widths = [share * WIDTH for share in table.widths]
    label, cell = ("large label", "large cell") if table.large else ("label", "cell")
    styles = [cell if table.header or column % 2 else label for column in range(len(widths))]
    padding = 3 if table.large else 1.5
    style = [
        *_FLUSH,
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE),
        ("TOPPADDING", (0, 0), (-1, -1), padding),
        ("BOTTOMPADDING", (0, 0), (-1, -1), padding + 1),
    ]

    def line(texts: Sequence[str], styles: Sequence[str]) -> list[platypus.Paragraph]:
        return [paragraph(text, name, width - _GAP) for text, name, width in zip(texts, styles, widths, strict=True)]

    for start in range(0, len(table.rows), _TABLE_ROWS):
        header = [line(table.header, [label] * len(widths))] if table.header else []
        some = table.rows[start : start + _TABLE_ROWS]
        rows = [line(row, styles) for row in some]
        # Only a row that may outgrow a page is split, or any could leave its first line under a stray header.
        tall = any(len(text) + 80 * text.count("\n") > _TALL_LETTERS for row in some for text in row)
        yield platypus.Table(
            header + rows,
            widths,
            style=style,
            repeatRows=len(header),
            splitInRow=int(tall),
            spaceBefore=3,
            spaceAfter=5,
        )


def _gallery_row(panels: Sequence[Panel | None], gallery: Gallery) -> platypus.Table:
    column = (WIDTH + _GAP) / gallery.columns
    width = column - _GAP
    pictures: list[object] = [
        _side_by_side(panel.pictures, width, gallery.height * WIDTH) if panel else [] for panel in panels
    ]
    words = [
        [paragraph(panel.title, "panel title", width, panel.colour), paragraph(panel.caption, "panel caption", width)]
        if panel
        else []
        for panel in panels
    ]
    style = [
        *_FLUSH,
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        ("TOPPADDING", (0, 0), (-1, -1), 1),
        ("BOTTOMPADDING", (0, 0), (-1, 0), 1),
        ("BOTTOMPADDING", (0, 1), (-1, 1), 4),
        ("NOSPLIT", (0, 0), (-1, -1)),
    ]
    return platypus.Table([pictures, words], [column] * len(panels), style=style, hAlign="LEFT")


def _side_by_side(pictures: Sequence[Illustration], width: float, height: float) -> platypus.Flowable:
    if not pictures:
        return paragraph("No picture", "caption", width)
    gap = _GAP / 3
    images = [_image(picture, (width + gap) / len(pictures) - gap, height) for picture in pictures]
    bare = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    return platypus.Table([images], [image.drawWidth + gap for image in images], style=bare, hAlign="LEFT")


def _image(picture: Illustration, most_width: float, most_height: float) -> platypus.Image:
    width, height = picture.size
    scale = min(most_width / width, most_height / height)
    return platypus.Image(io.BytesIO(picture.jpeg), width * scale, height * scale, hAlign="LEFT")


def _blanks(blanks: Blanks) -> platypus.Table:
    label, line = 0.22 * WIDTH, 0.55 * WIDTH
    rows = [
        [paragraph(name, "large label", label), paragraph(written, "large cell", line)]
        for name, written in blanks.lines
    ]
    style = [*_FLUSH, ("TOPPADDING", (0, 0), (-1, -1), 19), ("LINEBELOW", (1, 0), (1, -1), 0.6, INK)]
    return platypus.Table(rows, [label, line], style=style, hAlign="LEFT")
