"""Pictures with an edited area: pasted in, blended in, painted over or redrawn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from torch import Tensor
from torch.nn import functional

from ganscope.engines.record import Box
from ganscope.trainers.data.conditions import box_anywhere, resized
from ganscope.trainers.simulators.autogan import Generator
from ganscope.trainers.simulators.simulation import simulate

# Pasted and blended areas come from another picture. A healed one hides what was there under the picture's own
# surroundings, as inpainting does, and a redrawn one shows what it showed. A simulator draws those two.
Filling = Literal["pasted", "blended", "healed", "redrawn"]
SIMULATED: tuple[Filling, ...] = ("healed", "redrawn")
_SHAPE_SIDE, _PIECES_TRIED = 128, 16


class Edited(NamedTuple):
    """`mask` is white on the area."""

    image: Image.Image
    mask: Image.Image


def with_area(
    ground: Image.Image,
    donor: Image.Image,
    filling: Filling,
    share: float,
    simulators: Sequence[Generator],
    random: np.random.Generator,
) -> Edited:
    """The area covers `share` of the ground, if its shape fits in."""
    shape = random_shape(random, (0, 1, 2, 4, 7) if filling == "pasted" else (0, 0, 1, 2))
    box = _random_box(ground.size, share * 255 / np.asarray(shape).mean(), random)
    covered = ground.crop(box)
    shape = shape.resize(covered.size, Image.Resampling.BILINEAR)
    match filling:
        case "pasted":
            area = _fitted(donor, covered, random)
        case "blended":
            area = _seamless(_piece(donor, covered.size, random), covered, shape, 1)
        case "healed":
            area = _seamless(_beside(ground, box, random), covered, shape, random.uniform(0.5, 1))
        case "redrawn":
            area = covered
    if filling in SIMULATED:
        area = _drawn(area, simulators[int(random.integers(len(simulators)))], random)
    return placed(ground, area, box, shape)


def placed(ground: Image.Image, area: Image.Image, box: Box, shape: Image.Image) -> Edited:
    edited, shape = untouched(ground.copy()), shape.resize(area.size, Image.Resampling.BILINEAR)
    edited.image.paste(area, box, shape)
    edited.mask.paste(shape, box)
    return edited


def untouched(ground: Image.Image) -> Edited:
    return Edited(ground, Image.new("L", ground.size))


def random_shape(random: np.random.Generator, softnesses: Sequence[int]) -> Image.Image:
    """An ellipse, a rectangle, a polygon or a brush's stroke, with a hard or a soft edge."""
    shape, softness = Image.new("L", (_SHAPE_SIDE, _SHAPE_SIDE)), int(random.choice(softnesses))
    draw, low = ImageDraw.Draw(shape), 3 + 2 * softness
    high = _SHAPE_SIDE - low
    match random.integers(4):
        case 0:
            draw.ellipse((low, low, high, high), 255)
        case 1:
            draw.rectangle((low, low, high, high), 255)
        case 2:
            turns = np.exp(2j * np.pi * (np.arange(9) + random.random(9)) / 9) * random.uniform(0.55, 1, 9)
            corners = np.column_stack([turns.real, turns.imag]) * (high - low) / 2 + _SHAPE_SIDE / 2
            draw.polygon(corners.ravel().tolist(), 255)
        case _:
            draw.line(random.uniform(low + 12, high - 12, 12).tolist(), 255, 36, "curve")
    return shape.filter(ImageFilter.GaussianBlur(softness))


def _random_box(size: tuple[int, int], share: float, random: np.random.Generator) -> Box:
    stretch = np.exp(random.uniform(-0.3, 0.3) * np.array([1, -1]))
    width, height = np.minimum(np.sqrt(share * size[0] * size[1]) * stretch, size).astype(int).clip(1).tolist()
    return box_anywhere(size, width, height, random)


def _fitted(donor: Image.Image, covered: Image.Image, random: np.random.Generator) -> Image.Image:
    """Some or all of the donor. Most take on the colours that they cover, as a careful edit does."""
    spare = max(0.0, 1 - max(covered.width / donor.width, covered.height / donor.height)) / 2
    area = ImageOps.fit(donor, covered.size, bleed=min(spare, random.uniform(0, 0.35)))
    if random.random() < 0.35:
        return area
    new, old = (np.asarray(one, np.float32) for one in (area, covered))
    gain = (old.std() / (new.std() + 1)).clip(0.5, 1.5)
    return _as_image((new - new.mean(axis=(0, 1))) * gain + old.mean(axis=(0, 1)))


def _piece(donor: Image.Image, size: tuple[int, int], random: np.random.Generator) -> Image.Image:
    """Mostly at the donor's own scale, at which its noise is as its maker left it."""
    scale = 1.0 if random.random() < 0.6 else random.uniform(0.6, 2)
    width, height = np.multiply(size, min(scale, donor.width / size[0], donor.height / size[1])).astype(int).tolist()
    return donor.resize(size, Image.Resampling.BICUBIC, box_anywhere(donor.size, width, height, random))


def _beside(ground: Image.Image, box: Box, random: np.random.Generator) -> Image.Image:
    """Of some pieces of the ground that lie off the box, the one that looks most like what it is to cover."""
    size = np.subtract(box[2:], box[:2])
    corners = (box[:2] + size * random.uniform(-1.2, 1.2, (_PIECES_TRIED, 2))).astype(int).clip(0, ground.size - size)
    apart = corners[(abs(corners - box[:2]) > size / 5).any(axis=1)]
    pieces = [ground.crop(tuple(piece)) for piece in np.hstack([apart, apart + size]).tolist()]
    covered = ground.crop(box)

    def outline(piece: Image.Image) -> np.ndarray:
        return np.asarray(piece.resize((12, 12), Image.Resampling.BOX), np.float32)

    wanted = outline(covered)
    return min(pieces or [ImageOps.mirror(covered)], key=lambda piece: (outline(piece) - wanted).std())


def _drawn(area: Image.Image, simulator: Generator, random: np.random.Generator) -> Image.Image:
    """Editors often draw an area smaller than it is, and enlarge it."""
    drawn = resized(area, 1 if random.random() < 0.65 else random.uniform(0.5, 1))
    drawn = Image.fromarray(simulate(simulator, np.asarray(drawn)[None], random.uniform(0.25, 1))[0])
    return drawn.resize(area.size, Image.Resampling.BICUBIC)


def _seamless(area: Image.Image, covered: Image.Image, shape: Image.Image, contrast: float) -> Image.Image:
    """The area's detail, on tones that run on from its surroundings, as in Poisson blending."""
    detail = contrast * np.asarray(area, np.float32)
    difference = torch.from_numpy(np.asarray(covered) - detail).permute(2, 0, 1)[None]
    outside = 1 - torch.tensor(np.asarray(shape))[None, None] / 255
    return _as_image(detail + _continued(difference * outside, outside)[0].permute(1, 2, 0).numpy())


def _continued(weighted: Tensor, known: Tensor) -> Tensor:
    """Values that are multiplied by how well they are `known`, with their gaps filled from coarser and coarser copies."""
    if known.numel() == 1:
        return weighted / known.clamp_min(1e-6)
    halved = (known.shape[2] + 1) // 2, (known.shape[3] + 1) // 2
    coarse, coarse_known = (functional.adaptive_avg_pool2d(planes, halved) for planes in (weighted, known))
    # A cell that is half known is known: otherwise far-off values would leak in at the edge.
    gain = (1 / coarse_known).clamp_max(2)
    filled = functional.interpolate(_continued(coarse * gain, coarse_known * gain), known.shape[2:], mode="bilinear")
    return weighted + (1 - known) * filled


def _as_image(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))
