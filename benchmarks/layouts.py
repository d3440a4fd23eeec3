"""The screenshots, collages, memes, groups and clips of the benchmark of composites. None was used to tune the finder."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import av
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from ganscope.engines.record import Box

CLIP_SECONDS, CLIP_RATE, CLIP_SIDE = 60, 4, 448
_SENTENCE = "Are you coming on Saturday? I took this one by the harbour last week, just before the rain began. " * 3
# The page, a panel on it, and the ink.
_THEMES = (("#efe7dd", "#ffffff", "#111b21"), ("#0b141a", "#202c33", "#e9edef"), ("#f7f7fb", "#e4e6f5", "#33335a"))


def square(image: Image.Image, side: int) -> Image.Image:
    return ImageOps.fit(image, (side, side), Image.Resampling.BICUBIC)


def _write(canvas: Image.Image, box: Box, ink: str, size: int, random: Random) -> None:
    left, top, right, bottom = box
    draw, font = ImageDraw.Draw(canvas), ImageFont.load_default(size)
    for y in range(top, bottom - size, size * 7 // 5):
        draw.text((left, y), _SENTENCE[random.randrange(60) :][: (right - left) * 2 // size - 4], ink, font)


def _place(canvas: Image.Image, image: Image.Image, corner: tuple[int, int], radius: int) -> Box:
    mask = Image.new("L", (image.width * 4, image.height * 4))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), radius * 4, 255)
    canvas.paste(image, corner, mask.reduce(4))
    return (*corner, corner[0] + image.width, corner[1] + image.height)


def screenshot(image: Image.Image, is_round: bool, random: Random) -> tuple[Image.Image, Box]:
    """A chat on a phone, or a contact's card with a shadow in a desktop program."""
    page, panel, ink = random.choice(_THEMES)
    radius = image.width // 2 if is_round else random.choice((0, 10))
    if random.random() < 0.5:
        canvas = Image.new("RGB", (828, 1792), page)
        draw, top = ImageDraw.Draw(canvas), random.randrange(330, 700)
        draw.rectangle((0, 0, 828, 150), "#128c7e")
        _write(canvas, (120, 70, 600, 140), "white", 34, random)
        for y in (top - 160, *range(top + image.height + 110, 1600, 170)):
            left = random.choice((24, 200))
            draw.rounded_rectangle((left, y, left + 600, y + 130), 22, panel)
            _write(canvas, (left + 20, y + 16, left + 580, y + 125), ink, 28, random)
        draw.rounded_rectangle((24, top - 9, 42 + image.width, top + image.height + 70), 22, panel)
        _write(canvas, (40, top + image.height + 16, image.width + 30, top + image.height + 66), ink, 24, random)
        return canvas, _place(canvas, image, (33, top), radius)
    canvas = Image.new("RGB", (1440, 900), page)
    left, top = random.randrange(380, 520), random.randrange(90, 200)
    card = (left - 28, top - 28, 1380, top + image.height + 28)
    ImageDraw.Draw(canvas).rounded_rectangle([edge + 5 for edge in card], 16, "#777777")
    canvas = canvas.filter(ImageFilter.GaussianBlur(7))
    ImageDraw.Draw(canvas).rounded_rectangle(card, 16, panel)
    ImageDraw.Draw(canvas).rectangle((0, 0, 300, 900), "#3f0e40")
    _write(canvas, (20, 30, 290, 880), "#cfc3cf", 15, random)
    _write(canvas, (left + image.width + 30, top, 1360, top + image.height), ink, 18, random)
    _write(canvas, (340, card[3] + 40, 1400, 880), ink, 15, random)
    return canvas, _place(canvas, image, (left, top), radius)


def collage(images: Sequence[Image.Image], random: Random) -> tuple[Image.Image, list[Box]]:
    """Seven pictures in staggered rows of four and three."""
    side, gap = images[0].width, random.choice((6, 14, 30))
    canvas = Image.new(
        "RGB", (4 * side + 5 * gap, 2 * side + 3 * gap), random.choice(("#fff4d6", "#1d3557", "#c9c9c9"))
    )
    return canvas, [
        _place(canvas, image, corner, 0) for image, corner in zip(images, _staggered(side, gap), strict=True)
    ]


def group(backdrop: Image.Image, faces: Sequence[Image.Image]) -> tuple[Image.Image, list[Box]]:
    """Seven faces that fade into a scene, so that no edge gives them away."""
    side, gap = faces[0].width, 40
    canvas = ImageOps.fit(backdrop, (4 * side + 5 * gap, 2 * side + 3 * gap), Image.Resampling.BICUBIC)
    corners = _staggered(side, gap)
    for face, corner in zip(faces, corners, strict=True):
        canvas.paste(face, corner, _fading(side))
    return canvas, [(x, y, x + side, y + side) for x, y in corners]


def _staggered(side: int, gap: int) -> list[tuple[int, int]]:
    step = side + gap
    return [(gap + step * n, gap) for n in range(4)] + [(gap + step // 2 + step * n, gap + step) for n in range(3)]


def _fading(side: int) -> Image.Image:
    mask = Image.new("L", (side, side))
    ImageDraw.Draw(mask).rounded_rectangle((10, 10, side - 10, side - 10), side // 3, 255)
    return mask.filter(ImageFilter.GaussianBlur(5))


def patched(photo: Image.Image, patch: Image.Image, random: Random) -> tuple[Image.Image, Image.Image]:
    """With an eighth of it faded in from the patch, and the mask of that."""
    canvas, mask, side = square(photo, 768), Image.new("L", (768, 768)), 300
    corner = (random.randrange(768 - side), random.randrange(768 - side))
    canvas.paste(square(patch, side), corner, _fading(side))
    mask.paste(_fading(side), corner)
    return canvas, mask


def write_clip(path: Path, scenes: Sequence[Image.Image], insert: Image.Image | None, from_seconds: float) -> None:
    """Slow pans over the scenes in turn, with 2 s of the insert."""
    count = CLIP_SECONDS * CLIP_RATE
    a_scene = count // len(scenes)
    stills = [square(scene, CLIP_SIDE + a_scene) for scene in scenes]
    inserted = insert and square(insert, CLIP_SIDE + 2 * CLIP_RATE)
    with av.open(str(path), "w") as container:
        options = {"crf": "20", "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", CLIP_RATE, options, width=CLIP_SIDE, height=CLIP_SIDE)
        for number in range(count):
            still, shift = stills[number // a_scene], number % a_scene
            if inserted and 0 <= number / CLIP_RATE - from_seconds < 2:
                still, shift = inserted, number - round(from_seconds * CLIP_RATE)
            frame = still.crop((shift, 0, shift + CLIP_SIDE, CLIP_SIDE))
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
