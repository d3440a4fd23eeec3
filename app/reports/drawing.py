"""Making a document's pictures. Each file is opened once, for all that is shown of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from PIL import Image

from ganscope.app.casework.preview import Preview, load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.file_facts import embedded_thumbnail, tag_rows
from ganscope.app.reports import maps
from ganscope.app.reports.blocks import Illustration
from ganscope.app.reports.choice import Choice, holders_of_accused
from ganscope.app.reports.figures import evidence_figure
from ganscope.app.reports.outlines import Outline, annotated, marks_caption, outlines_of
from ganscope.app.reports.scope import Scope
from ganscope.engines.jobs.parallel import default_jobs, map_in_processes
from ganscope.engines.jobs.progress import Work
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.media.history.views import VIEWS
from ganscope.engines.media.picture import scaled
from ganscope.engines.problems import NotInstalled, Problem
from ganscope.engines.record import Record

# Longer sides in pixels, for 200 to 270 dots an inch on the page.
_THUMBNAIL, _SHORT, _VIEW, _LONG = 160, 360, 600, 900
_FILES_WORTH_A_PROCESS = 40


@dataclass(frozen=True)
class Drawn:
    """`pair` is the picture, clean and annotated. `problem` says why there are none."""

    thumbnail: Illustration | None = None
    pair: tuple[Illustration, ...] = ()
    figure: Illustration | None = None
    views: tuple[Illustration, ...] = ()
    tags: list[tuple[str, str, str]] = field(default_factory=list)
    problem: str = ""


@dataclass(frozen=True)
class _Order:
    row: Row
    record: Record
    outlines: list[Outline]
    side: int
    detailed: bool
    mapped: bool


def draw_all(scope: Scope, choice: Choice) -> Work[dict[int, Drawn]]:
    """By row id."""
    sides = dict.fromkeys(choice.thumbnail_ids, _THUMBNAIL)
    sides |= {row.id: _SHORT for row in choice.short_exhibits} | {row.id: _LONG for row in choice.long_exhibits}
    detailed = {row.id for row in choice.detailed}
    orders, holders = [], holders_of_accused(scope.rows)
    for row in scope.rows:
        if row.id in sides and row.id not in holders:
            record = scope.record(row)
            outlines = outlines_of(record, scope.kept_regions(row))
            orders.append(_Order(row, record, outlines, sides[row.id], row.id in detailed, choice.mapped))
    # A figure takes as long as several pictures.
    processes = min(default_jobs(), (len(orders) + 4 * len(choice.long_exhibits)) // _FILES_WORTH_A_PROCESS)
    drawn = yield from map_in_processes("Drawing pictures", partial(_draw, _face_reference(scope)), orders, processes)
    unshown = dict.fromkeys(sides, Drawn(problem="Its verdict is that of an item inside it, which is shown by itself."))
    return unshown | {order.row.id: one for order, one in zip(orders, drawn, strict=True)}


def _draw(reference: FaceReference | None, order: _Order) -> Drawn:
    record = order.record
    try:
        preview = load_preview(order.row, record.shown_seconds)
    except Problem as problem:
        return Drawn(problem=str(problem))
    # A small picture is enlarged too, so that the marks on it stay fine.
    clean = _within(preview.rendered(order.side), order.side)
    thumbnail = Illustration.of(_within(clean, _THUMBNAIL), order.row.name)
    if order.side == _THUMBNAIL:
        return Drawn(thumbnail)
    what = "The picture" if record.shown_seconds is None else f"The frame at {record.shown_seconds:.1f} s"
    pair = (
        Illustration.of(clean, f"{what}, unmarked"),
        Illustration.of(annotated(clean, record, order.outlines), marks_caption(record, order.outlines)),
    )
    figure = evidence_figure(preview, record, reference) if order.side == _LONG else None
    if not order.detailed:
        return Drawn(thumbnail, pair, figure)
    return Drawn(thumbnail, pair, figure, _views(preview, clean, order.mapped), tag_rows(record, preview.data))


def _views(preview: Preview, clean: Image.Image, mapped: bool) -> tuple[Illustration, ...]:
    images = {"The picture": clean}
    if preview.data and (embedded := embedded_thumbnail(preview.data)):
        images["Its embedded thumbnail"] = embedded
    if mapped:
        with suppress(NotInstalled):
            images["Map"] = maps.map_over(clean, preview.image)
    images |= {view.title: view.render(preview.image) for view in VIEWS.values()}
    return tuple(Illustration.of(_within(image, _VIEW), title) for title, image in images.items())


def _within(image: Image.Image, side: int) -> Image.Image:
    return scaled(image, side / max(image.size))


def _face_reference(scope: Scope) -> FaceReference | None:
    """From the model that placed the landmarks, if it is still on this machine."""
    return next((FaceReference.of(model) for model in scope.models.values() if model.card.locator), None)
