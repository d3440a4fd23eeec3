"""The pages of a PDF: their footers, contents and bookmarks.

Page numbers are known only at the end. Each is drawn as a form that is filled in then, which saves a second layout.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reportlab import platypus, rl_config
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from ganscope.app.reports.blocks import RULE, Block, Section, TableOfContents
from ganscope.app.reports.pdf.flowables import HEIGHT, MARGIN, WIDTH, flowables
from ganscope.app.reports.pdf.fonts import REGULAR
from ganscope.app.reports.pdf.text import FAINT, paragraph
from ganscope.engines.files import displayable

# Spelling pictures in ASCII makes the file a quarter larger, and takes longer than the whole layout.
rl_config.useA85 = 0
_NUMBER_WIDTH = 70
_INDENT = 14


def write_pdf(blocks: Sequence[Block], path: Path, title: str) -> None:
    document = _Document(path, title)
    document.build(list(_story(blocks)))
    document.finish()


def _story(blocks: Sequence[Block]) -> Iterator[platypus.Flowable]:
    for place, block in enumerate(blocks):
        if isinstance(block, Section):
            yield platypus.CondPageBreak(block.room * HEIGHT)
            yield _Bookmark(block, _anchor(place))
            yield paragraph(block.title, "minor section" if block.minor else "section", WIDTH)
        elif isinstance(block, TableOfContents):
            yield platypus.CondPageBreak(0.55 * HEIGHT)
            yield paragraph("Contents", "section", WIDTH)
            yield from (_Entry(one, _anchor(at)) for at, one in enumerate(blocks) if isinstance(one, Section))
        else:
            yield from flowables(block)


def _anchor(place: int) -> str:
    return f"section{place}"


class _Bookmark(platypus.Spacer):
    def __init__(self, section: Section, anchor: str) -> None:
        super().__init__(0, 0)
        self.section, self.anchor = section, anchor

    def draw(self) -> None:
        canvas = self.canv
        canvas.bookmarkHorizontal(self.anchor, 0, 0)
        canvas.addOutlineEntry(displayable(self.section.title), self.anchor, 1 if self.section.minor else 0)


class _Entry(platypus.Flowable):
    """A line of the contents."""

    def __init__(self, section: Section, anchor: str) -> None:
        super().__init__()
        self._anchor, self._indent = anchor, _INDENT if section.minor else 0
        self._room = WIDTH - _NUMBER_WIDTH - self._indent
        self._title = paragraph(section.title, "large cell" if section.minor else "large label", self._room)
        self.width, self.height = WIDTH, self._title.wrap(self._room, HEIGHT)[1] + 4

    def draw(self) -> None:
        self._title.drawOn(self.canv, self._indent, 1.5)
        self.canv.doForm(self._anchor)
        self.canv.setStrokeColor(RULE)
        self.canv.setLineWidth(0.4)
        self.canv.line(self._indent, 0, WIDTH, 0)
        self.canv.linkRect("", self._anchor, (0, 0, WIDTH, self.height), relative=1)


class _Document(platypus.BaseDocTemplate):
    def __init__(self, path: Path, title: str) -> None:
        frame = platypus.Frame(MARGIN, MARGIN, WIDTH, HEIGHT, 0, 0, 0, 0)
        pages = [platypus.PageTemplate(frames=[frame], onPageEnd=self._footer)]
        super().__init__(
            str(path),
            pagesize=A4,
            pageTemplates=pages,
            title=displayable(title),
            creator="GANscope",
            author="",
            subject="",
        )
        self._title = title
        self._page_of: dict[str, int] = {}
        # ReportLab's switch for leaving the file open after the layout.
        self._doSave = 0

    def afterFlowable(self, flowable: platypus.Flowable) -> None:
        if isinstance(flowable, _Bookmark):
            self._page_of[flowable.anchor] = self.page

    def finish(self) -> None:
        for anchor, page in self._page_of.items():
            self._fill(anchor, str(page), 8.5, WIDTH, 4)
        for page in range(1, self.page + 1):
            self._fill(f"page{page}", f"Page {page} of {self.page}", 7, MARGIN + WIDTH, MARGIN / 2 + 2)
        self.canv.save()

    def _footer(self, canvas: Canvas, _: object) -> None:
        words = paragraph(self._title, "caption", WIDTH - _NUMBER_WIDTH)
        words.drawOn(canvas, MARGIN, MARGIN / 2 + 9 - words.wrap(WIDTH - _NUMBER_WIDTH, MARGIN)[1])
        canvas.doForm(f"page{self.page}")

    def _fill(self, form: str, text: str, size: float, right: float, baseline: float) -> None:
        self.canv.beginForm(form)
        self.canv.setFont(REGULAR, size)
        self.canv.setFillColor(FAINT)
        self.canv.drawRightString(right, baseline, text)
        self.canv.endForm()
