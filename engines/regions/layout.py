"""The photos within a screenshot, collage, meme, border or letterbox."""

import math
from dataclasses import dataclass

from PIL import Image

from ganscope.engines.finding import MIN_SIDE
from ganscope.engines.record import Box
from ganscope.engines.regions.edges import Marks, Scanlines
from ganscope.engines.regions.patches import find_patches
from ganscope.engines.regions.rectangles import LEAST_PHOTO_SHARE, SMALLEST_SIDE, Rectangle, find_rectangles
from ganscope.engines.regions.texture import Texture, area, shared_area

_FIRST_LOOK_LINES = 56
_SCANLINES = 320
_CLEAN_CUT = 0.62
_SOLID_PHOTO_SHARE = 0.4
_WHOLE_CIRCLE = 0.8
# How far a circle may be out.
_RIM_PIXELS = 2
_STRAY_CELLS = 4
_UNEVEN_TILES = 4
# Shares of the whole picture.
_LEAST_GROUND = 0.08
_LEAST_TEXT = 0.01
_LEAST_ABUTTING = 0.03
_TILED = 0.9
_PHOTO_AMONG_TEXT = 0.05
_PHOTO_AROUND = 0.15
_NEARLY_ALL = 0.97
_SEAMLESS = 0.99


@dataclass(frozen=True)
class Inset:
    box: Box
    round: bool = False

    @property
    def judged_box(self) -> Box:
        """A round picture's corners belong to the page, so only the square inside it is judged."""
        if not self.round:
            return self.box
        left, top, right, bottom = self.box
        margin = math.ceil((right - left) * (1 - math.sqrt(0.5)) / 2) + _RIM_PIXELS
        return left + margin, top + margin, right - margin, bottom - margin


@dataclass(frozen=True)
class Layout:
    """`whole` says whether the picture is to be judged as one too; `print_left_out`, whether marks lie outside all parts."""

    insets: tuple[Inset, ...] = ()
    whole: bool = True
    print_left_out: bool = False


def find_layout(image: Image.Image) -> Layout:
    if min(image.size) < SMALLEST_SIDE or not _may_be_composed(image):
        return Layout()
    texture = Texture(image)
    rectangles = find_rectangles(Scanlines.rows(image, _SCANLINES), Scanlines.columns(image, _SCANLINES), texture)
    insets = _on_a_page(rectangles, texture)
    rest = texture.outside([inset.box for inset in insets])
    has_text = (texture.text & rest).mean() >= max(_LEAST_TEXT, (texture.photo & rest).mean() / 4)
    if not has_text and _photo_is_left(texture, rest):
        insets = _abutting(rectangles, image.size)
        rest = texture.outside([inset.box for inset in insets])
    if not insets:
        only_text = has_text and texture.photo.mean() < min(_PHOTO_AMONG_TEXT, texture.print.mean())
        return Layout(whole=not only_text, print_left_out=bool(only_text))
    insets.sort(key=lambda inset: (inset.box[1], inset.box[0]))
    if any(area(inset.judged_box) >= _NEARLY_ALL * image.width * image.height for inset in insets):
        return Layout()
    # Where photos meet with no page between them, the line may have been a horizon after all.
    if _photo_is_left(texture, rest) or sum(area(one.box) for one in insets) >= _SEAMLESS * image.width * image.height:
        return Layout(tuple(insets), whole=True)
    marks_left = ((texture.photo | texture.print) & rest).sum() > _STRAY_CELLS or any(one.round for one in insets)
    return Layout(tuple(insets), whole=False, print_left_out=bool(marks_left))


def _photo_is_left(texture: Texture, rest: Marks) -> bool:
    left, taken = (texture.photo & rest).mean(), (texture.photo & ~rest).mean()
    return bool(left > min(_PHOTO_AROUND, taken) and left > 2 * (texture.text & rest).mean())


def _may_be_composed(image: Image.Image) -> bool:
    """A look along a few lines, which most photos fail: is there a flat ground, or a straight cut?"""
    for scanlines in (Scanlines.rows(image, _FIRST_LOOK_LINES), Scanlines.columns(image, _FIRST_LOOK_LINES)):
        if scanlines.flat_share() >= _LEAST_GROUND or len(scanlines.lines(scanlines.cuts, MIN_SIDE, 1)):
            return True
    return False


def _on_a_page(rectangles: list[Rectangle], texture: Texture) -> list[Inset]:
    patches = sorted(find_patches(texture), key=lambda patch: -patch.arc)
    circles: list[Inset] = []
    for circle in (Inset(patch.circle, round=True) for patch in patches if patch.circle):
        if texture.photo_share(circle.judged_box) >= LEAST_PHOTO_SHARE and not _covered(circle.box, circles):
            circles.append(circle)
    free = texture.outside([rectangle.box for rectangle in rectangles])
    placed = (one.box for one in rectangles if one.sharpness >= _CLEAN_CUT or _borders_page(one.box, texture, free))
    insets = [Inset(box) for box in placed if not _covered(box, circles)]
    # Part of a circle is a profile picture where it reaches out of a banner, and within a photo it is some round thing.
    whole_circles = [patch.circle for patch in patches if patch.arc >= _WHOLE_CIRCLE]
    insets += [
        circle
        for circle in circles
        if circle.box in whole_circles
        or all(shared_area(circle.box, one.box) < 0.9 * area(circle.box) for one in insets)
    ]
    # A portrait on white has no edge on a white page. With no text about it, it is the photo itself.
    solid = [patch.box for patch in patches if texture.photo_share(patch.box) >= _SOLID_PHOTO_SHARE]
    free = texture.outside([*solid, *(inset.box for inset in insets)])
    if (texture.text & free).mean() >= max(_LEAST_TEXT, (texture.photo & free).mean()):
        for box in sorted(solid, key=area, reverse=True):
            if not any(shared_area(box, inset.box) > min(area(box), area(inset.box)) / 4 for inset in insets):
                insets.append(Inset(box))
    return insets


def _covered(box: Box, insets: list[Inset]) -> bool:
    return any(shared_area(box, inset.box) > area(box) / 2 for inset in insets)


def _borders_page(box: Box, texture: Texture, free: Marks) -> bool:
    """A horizon or a window frame is straight too, but the scene goes on beyond it."""
    left, top, right, bottom = box
    reach = 3 * texture.cell_side
    near = ~texture.outside([(max(left - reach, 0), max(top - reach, 0), right + reach, bottom + reach)])
    page = (texture.blank | texture.page)[near & free]
    return bool(page.size >= _STRAY_CELLS and page.mean() >= 0.5 and texture.grounds)


def _abutting(rectangles: list[Rectangle], size: tuple[int, int]) -> list[Inset]:
    """With no page to go by, a photo must be cut cleanly and be large, or be one of several that fill the picture."""
    pixels = size[0] * size[1]
    large = [rectangle for rectangle in rectangles if area(rectangle.box) >= _LEAST_ABUTTING * pixels]
    areas = [area(rectangle.box) for rectangle in large]
    tiled = len(large) >= 3 and _TILED * pixels <= sum(areas) <= pixels and max(areas) <= _UNEVEN_TILES * min(areas)
    return [Inset(rectangle.box) for rectangle in large if tiled or rectangle.sharpness >= _CLEAN_CUT]
