"""Where a file's dates, sizes and software do not fit a picture that came straight from a camera."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ganscope.engines.media.declarations.statement import quoted
from ganscope.engines.media.history.origin import MODIFIED, SOFTWARE, camera_of, moment
from ganscope.engines.media.metadata.fields import Metadata

# A camera takes a while to save a long exposure.
_SAVING = timedelta(minutes=2)
# Clocks in two time zones can differ by this much, and most dates name no zone.
_ZONES = timedelta(hours=26)
_EDITORS = re.compile(
    r"photoshop|lightroom|camera raw|gimp|affinity|pixelmator|paint\.?net|paintshop|capture one|darktable|rawtherapee"
    r"|luminar|snapseed|picsart|facetune|canva|picasa|acdsee|photoscape|photopea|krita|imagemagick|irfanview|meitu"
    r"|windows photo|premiere|after effects|final cut|davinci|capcut|handbrake|lavf",
    re.IGNORECASE,
)


def contradictions(metadata: Metadata, size: tuple[int, int] | None) -> Iterator[str]:
    """`size` is the picture's, where the file's own account of it can be held against it."""
    yield from _among_dates(metadata)
    stated = [
        metadata.first(*names) or ""
        for names in (("ExifImageWidth", "PixelXDimension"), ("ExifImageHeight", "PixelYDimension"))
    ]
    if size and all(re.fullmatch(r"[1-9][0-9]{0,8}", side) for side in stated):
        width, height = map(int, stated)
        if sorted((width, height)) != sorted(size):
            yield (
                f"Its metadata gives a size of {width:,} × {height:,} px, and the picture has {size[0]:,} × {size[1]:,}: "
                "it was cropped or resized."
            )
    editor = next(filter(_EDITORS.search, metadata.values(*SOFTWARE, "History/softwareAgent")), None)
    if editor and camera_of(metadata):
        yield f"It names a camera, but was saved by an editor, {quoted(editor)}."


def _among_dates(metadata: Metadata) -> Iterator[str]:
    originals = _moments(metadata, "DateTimeOriginal")
    if not originals:
        return
    taken = originals[0]
    on_the_same_clock = moment(metadata.first("DateTime"))
    modified = [
        time
        for time in _moments(metadata, *MODIFIED)
        if abs(time - taken) > (_SAVING if time == on_the_same_clock else _ZONES)
    ]
    if modified and max(modified) > taken:
        yield f"It was modified on {max(modified)}, after it was taken on {taken}."
    if modified and min(modified) < taken - _ZONES:
        yield f"Its dates contradict each other: it was modified on {min(modified)}, before it was taken on {taken}."
    if other := next((time for time in originals if abs(time - taken) > _ZONES), None):
        yield f"Its dates contradict each other: one block says that it was taken on {taken}, and another on {other}."
    if (digitised := moment(metadata.first("DateTimeDigitized"))) and digitised < taken - _ZONES:
        yield f"Its dates contradict each other: it was digitised on {digitised}, before it was taken on {taken}."
    if (by_satellite := moment(metadata.first("GPSDateStamp"))) and abs(by_satellite.date() - taken.date()).days > 1:
        yield f"Its dates contradict each other: GPS gives {by_satellite.date()}, and the camera's clock {taken.date()}."


def _moments(metadata: Metadata, *names: str) -> list[datetime]:
    return [time for value in metadata.values(*names) if (time := moment(value))]
