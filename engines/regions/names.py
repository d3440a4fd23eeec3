"""What a record's regions are called in its reasons, in the window and in reports."""

import math
from collections.abc import Sequence

from ganscope.engines.record import Box, Face, Record, Region

METHOD = (
    "The photos in a screenshot, collage, meme or border are found by their edges and judged one by one, and so is each "
    "face of a group; text and interface are left out. A video is judged on frames chosen by time and by change of "
    "scene, and a document or archive on the pictures that it stores. A file's verdict follows its worst part, and the "
    "more parts it has, the stronger the evidence that each needs."
)


def region_names(record: Record) -> list[str]:
    """One for each of `record.regions`."""
    names, pictures = [], 0
    for region in record.regions:
        if region.from_seconds is not None:
            names.append(timed_name(region))
        elif region.kind == "picture":
            pictures += 1
            names.append(f"picture {pictures}")
        elif region.kind == "face":
            names.append(face_name(region.box, record.faces))
        else:
            names.append("the area" if region.score is not None else "the area that differs")
    return names


def timed_name(region: Region) -> str:
    subject = {"face": "a face", "picture": "a picture"}.get(region.kind, "the frames")
    return f"{subject} from {region.from_seconds:.1f} to {region.to_seconds:.1f} s"


def face_number(box: Box, faces: Sequence[Face]) -> int | None:
    """The place in `faces` of the one that a region of kind "face" was drawn around."""
    return min(range(len(faces)), key=lambda number: math.dist(box, faces[number].box), default=None)


def face_name(box: Box, faces: Sequence[Face]) -> str:
    number = face_number(box, faces)
    return "a face" if number is None else f"face {number + 1}"
