"""The parts of a picture that an exhibit points out, and drawing them on it."""

from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from ganscope.app import wording
from ganscope.app.casework.marks import KeptRegion
from ganscope.app.reports.naming import colour_of, joined
from ganscope.app.reports.plotting import BOLD_FONT_FILE
from ganscope.engines.record import Record, Region
from ganscope.engines.regions.names import region_names

_LANDMARK = "#00e5ff"
# Lines and labels are sized for a picture whose longer side is this.
_USUAL_SIDE = 300


@dataclass(frozen=True)
class Outline:
    label: str
    region: Region
    drawn_by: str = ""

    @property
    def place(self) -> str:
        left, top, right, bottom = self.region.box
        if self.region.kind == "span":
            return "The whole frame"
        return f"{right - left:,} × {bottom - top:,} px, {left:,} from the left and {top:,} from the top"


def outlines_of(record: Record, kept: list[KeptRegion]) -> list[Outline]:
    """GANscope's regions, and then those that an examiner kept."""
    outlines = map(Outline, map(str.capitalize, region_names(record)), record.regions)
    drawn = (Outline(f"Chosen area {n}", one.region, one.examiner or "the examiner") for n, one in enumerate(kept, 1))
    return [*outlines, *drawn]


def annotated(clean: Image.Image, record: Record, outlines: list[Outline]) -> Image.Image:
    """`clean` is the record's picture at any scale."""
    image = clean.copy()
    pen, scale = ImageDraw.Draw(image), clean.width / (record.width or clean.width)
    unit = max(clean.size) / _USUAL_SIDE
    for face in record.faces:
        radius = min(1.3 * unit, (face.box[2] - face.box[0]) * scale / 100)
        for x, y in face.landmarks:
            pen.circle((x * scale, y * scale), radius, _LANDMARK)
    # The most suspicious is drawn last, on top.
    for outline in sorted(outlines, key=lambda outline: outline.region.score or 0):
        if _shows_in(outline.region, record.shown_seconds):
            _draw_outline(pen, outline, scale, unit, image.width)
    return image


def marks_caption(record: Record, outlines: list[Outline]) -> str:
    shown = joined((outlines and "judged parts outlined", record.faces and "facial landmarks dotted"), " and ")
    return f"With {shown}" if shown else "The same: it was judged whole, so no part is marked"


def _shows_in(region: Region, seconds: float | None) -> bool:
    if region.from_seconds is None or region.to_seconds is None or seconds is None:
        return True
    return region.from_seconds <= seconds <= region.to_seconds


def _draw_outline(pen: ImageDraw.ImageDraw, outline: Outline, scale: float, unit: float, width: int) -> None:
    region, line = outline.region, max(1, round(1.5 * unit))
    left, top, right, bottom = (side * scale for side in region.box)
    colour = colour_of(region.verdict)
    shape = pen.ellipse if region.round else pen.rectangle
    # A white rim shows the line on any background.
    shape((left - 1, top - 1, right + 1, bottom + 1), outline="white", width=line + 2)
    shape((left, top, right, bottom), outline=colour, width=line)
    label = f"{wording.OUTCOMES[region.verdict][0]} {outline.label}" if region.verdict else outline.label
    font = ImageFont.truetype(BOLD_FONT_FILE, max(8, 9 * unit))
    length, height = pen.textlength(label, font) + 4 * unit, 12 * unit
    x, y = max(0, min(left, width - length)), max(0, top - height)
    pen.rectangle((x, y, x + length, y + height), colour)
    pen.text((x + length / 2, y + height / 2), label, "white", font, "mm")
