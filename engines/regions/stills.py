"""Examining a still picture part by part: as a whole, as the pictures within it, and face by face."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from PIL import Image

from ganscope.engines.examination import Examination, Part, shifted_face
from ganscope.engines.examiner import Examiner
from ganscope.engines.finding import MIN_SIDE, Finding
from ganscope.engines.landmarks.crops import fills, large_enough, portrait_box
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Box, Face, Reason, Region, RegionKind
from ganscope.engines.regions.layout import Inset, Layout, find_layout
from ganscope.engines.regions.names import face_name
from ganscope.engines.regions.texture import area, shared_area
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.decide import rule_on

MOST_PICTURES = 24
MOST_FACES = 8
_ONLY_TEXT = "The picture holds text and interface, which are no evidence, and no photo large enough to judge."


@dataclass(frozen=True)
class Examined:
    parts: list[Part]
    gaps: list[Reason]


def gap(kind: str, text: str) -> Reason:
    return Reason(kind, "not_examined", text)


class StillExaminer:
    def __init__(self, examiner: Examiner, settings: Settings, may_clear: bool = True) -> None:
        self._examiner, self._settings, self._may_clear = examiner, settings, may_clear
        self._nothing_found = {engine.name: Finding("There is no photo to read.") for engine in settings.known_engines}

    def examine(self, picture: Picture, most_pictures: int = MOST_PICTURES, most_faces: int = MOST_FACES) -> Examined:
        """There is always a part, if only one that says why nothing can be judged."""
        layout = _layout_of(picture)
        large = sorted(filter(_can_be_judged, layout.insets), key=lambda inset: -area(inset.box))[:most_pictures]
        insets = [inset for inset in layout.insets if inset in large]
        parts = [Part(self._searched(picture))] if layout.whole else []
        parts += self._insets(picture, insets)
        faces, faces_left = self._faces(picture, parts, most_faces)
        gaps = []
        if layout.print_left_out:
            gaps.append(
                gap("regions", "What lies around the photos was not judged: text and interface are no evidence.")
            )
        if pictures_left := len(layout.insets) - len(insets):
            gaps.append(gap("regions", f"Too small or too many to judge alone: {pictures_left} of the pictures in it."))
        if faces_left:
            gaps.append(gap("regions", f"Too many to judge alone: {faces_left} of the smaller faces."))
        return Examined([*parts, *faces], gaps) if parts else Examined([Part(self._only_text(picture))], [])

    def examine_area(self, picture: Picture, box: Box) -> Part:
        cut_out = _cut_out(picture, box)
        layout = _layout_of(cut_out)
        has_photo = layout.whole or layout.insets
        examination = self._searched(cut_out, "area") if has_photo else self._only_text(cut_out)
        return Part(examination, Region("area", box), "the area")

    def weigh_part(self, picture: Picture, box: Box) -> float | None:
        """Its log ratio as a picture of its own, if it can be judged."""
        if min(box[2] - box[0], box[3] - box[1]) < MIN_SIDE:
            return None
        ruling = rule_on(self._examiner.examine(_cut_out(picture, box), "area"), self._settings.calibration)
        return ruling.weighed.log_ratio if ruling.weighed and ruling.ground != "unfit" else None

    def _searched(self, picture: Picture, region: RegionKind | None = None) -> Examination:
        return self._all_searched([picture], region)[0]

    def _all_searched(self, pictures: list[Picture], region: RegionKind | None) -> list[Examination]:
        """The engines judge a picture as a whole, so one that they would clear could still hold a generated area."""
        return [
            replace(found, search=self._examiner.search(picture))
            if self._may_clear and rule_on(found, self._settings.calibration).ground == "absent"
            else found
            for picture, found in zip(pictures, self._examiner.examine_all(pictures, region), strict=True)
        ]

    def _only_text(self, picture: Picture) -> Examination:
        return Examination(picture.size, picture.quality, self._nothing_found, _ONLY_TEXT)

    def _insets(self, picture: Picture, insets: list[Inset]) -> Iterator[Part]:
        cut_outs = [_cut_out(picture, inset.judged_box) for inset in insets]
        for number, (inset, found) in enumerate(zip(insets, self._all_searched(cut_outs, "picture"), strict=True), 1):
            is_portrait = len(found.faces) == 1 and fills(found.faces[0], found.size)
            name = f"the face in picture {number}" if is_portrait else f"picture {number}"
            yield Part(found, Region("picture", inset.box, round=inset.round), name, inset.judged_box[:2])

    def _faces(self, picture: Picture, parts: list[Part], most: int) -> tuple[list[Part], int]:
        """Those that are too small a share of their picture to sway its verdict, and how many more there are."""
        every_face: list[Face] = []
        portraits: list[Box] = []
        boxes: list[Box] = []
        for part in reversed(parts):
            left, top = origin = part.corner
            for face in part.examination.faces:
                every_face.append(shifted_face(face, origin))
                x0, y0, x1, y1 = portrait_box(face, part.examination.size)
                box = (x0 + left, y0 + top, x1 + left, y1 + top)
                if not large_enough(face) or any(_same(box, one) for one in (*portraits, *boxes)):
                    continue
                (portraits if fills(face, part.examination.size) else boxes).append(box)
        judged = sorted(boxes, key=area, reverse=True)[:most]
        examinations = self._examiner.examine_all([_cut_out(picture, box) for box in judged], "face")
        numbered = distinct_faces(every_face)
        faces = [
            Part(found, Region("face", box), face_name(box, numbered))
            for box, found in zip(judged, examinations, strict=True)
        ]
        return faces, len(boxes) - len(judged)


def distinct_faces(faces: list[Face]) -> list[Face]:
    """The widest first. A face in a picture within the picture can have been found in both."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: face.box[0] - face.box[2]):
        if not any(_same(_rounded(face), _rounded(other)) for other in kept):
            kept.append(face)
    return kept


def _cut_out(picture: Picture, box: Box) -> Picture:
    """The same pixels as `crop` gives, which takes a part of a very large photo for a decompression bomb."""
    return Picture(picture.image.resize((box[2] - box[0], box[3] - box[1]), Image.Resampling.NEAREST, box))


def _rounded(face: Face) -> Box:
    left, top, right, bottom = map(round, face.box)
    return left, top, right, bottom


def _same(one: Box, other: Box) -> bool:
    return shared_area(one, other) > 0.7 * max(area(one), area(other))


def _can_be_judged(inset: Inset) -> bool:
    left, top, right, bottom = inset.judged_box
    return min(right - left, bottom - top) >= MIN_SIDE


def _layout_of(picture: Picture) -> Layout:
    """A picture that has parts is searched again in its standard orientation, so that no turn of it changes them."""
    layout = find_layout(picture.image)
    if layout == Layout():
        return layout
    standard = picture.standard()
    if any(standard.orientation):
        layout = find_layout(standard.image)
    insets = (replace(one, box=standard.orientation.box_before(one.box, standard.size)) for one in layout.insets)
    return replace(layout, insets=tuple(sorted(insets, key=lambda inset: (inset.box[1], inset.box[0]))))
