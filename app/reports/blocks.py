"""The pieces that a document is made of. They hold plain text, which HTML and PDF each lay out and make safe."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from PIL import Image, ImageOps

Style = Literal["title", "heading", "body", "bullet", "quotation", "caution", "caption"]
# Each verdict also has a symbol and words, so that nothing rests on colour.
COLOURS = {"likely_generated": "#b3261e", "inconclusive": "#8a5a00", "no_artifacts_found": "#1f5a8a"}
NEW_PAGE = 0.99
INK, RULE = "#1b1f24", "#c5cad1"


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    style: Style
    text: str


@dataclass(frozen=True)
class Section:
    """A heading that the table of contents lists. A minor one belongs to the section before it."""

    kind: ClassVar = "section"
    title: str
    minor: bool = False
    # The share of a page that must be left for it to start there.
    room: float = 0.3


@dataclass(frozen=True)
class TableOfContents:
    kind: ClassVar = "contents"


@dataclass(frozen=True)
class Banner:
    kind: ClassVar = "banner"
    title: str
    text: str
    colour: str


@dataclass(frozen=True)
class Table:
    """Without a header, the columns are in turn labels and values. `widths` are shares of the page."""

    kind: ClassVar = "table"
    rows: Sequence[tuple[str, ...]]
    widths: tuple[float, ...] = (0.22, 0.78)
    header: tuple[str, ...] = ()
    large: bool = False
    caption: str = ""


@dataclass(frozen=True)
class Illustration:
    kind: ClassVar = "illustration"
    jpeg: bytes
    description: str

    @classmethod
    def of(cls, image: Image.Image, description: str) -> "Illustration":
        buffer = io.BytesIO()
        # A white screenshot needs an edge on a white page.
        ImageOps.expand(image, 1, RULE).save(buffer, "JPEG", quality=88)
        return cls(buffer.getvalue(), description)

    @property
    def size(self) -> tuple[int, int]:
        return Image.open(io.BytesIO(self.jpeg)).size


@dataclass(frozen=True)
class Panel:
    """Pictures side by side, over a title and a caption."""

    pictures: Sequence[Illustration]
    title: str
    caption: str = ""
    colour: str = INK


@dataclass(frozen=True)
class Gallery:
    """`height` is the most that a picture may take, as a share of the page's width. None leaves a gap."""

    kind: ClassVar = "gallery"
    panels: Sequence[Panel | None]
    columns: int
    height: float


@dataclass(frozen=True)
class Blanks:
    """Lines to fill in by hand: a label, and what is already written."""

    kind: ClassVar = "blanks"
    lines: Sequence[tuple[str, str]]


Block = Text | Section | TableOfContents | Banner | Table | Illustration | Gallery | Blanks
