"""The variants of a picture that models are trained and calibrated on. Each depends on the picture's name alone."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps

from ganscope.engines.landmarks.crops import portrait_box
from ganscope.engines.landmarks.faces import face_reader
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.trainers.data.conditions import CONDITIONS, box_anywhere, greyscale, randomly_compressed, resaved, resized
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.data.edits import EDITS, randomly_edited

FACE = "face"
CUT_OUTS = (FACE, "face-again")
_CHAINS = tuple(f"chain-{number}" for number in range(1, 9))
# The order is stored in model files.
VARIANTS = ("original", "jpeg75", "shared", "paper-resize", *EDITS, "rehandled", FACE, *_CHAINS, *CUT_OUTS[1:])
LEAST_VARIANTS, MOST_VARIANTS = 3, 4 + len(_CHAINS)
_MOST_HANDLED_SIDE, _MOST_EDITED_SIDE = 1536, 1024
# Shorter sides that websites and messengers store.
_USUAL_SIDES = (160, 200, 256, 300, 400, 480, 512, 600, 720, 768, 1024, 1080)
_FILTERS = (Image.Resampling.BICUBIC, Image.Resampling.LANCZOS, Image.Resampling.BILINEAR, Image.Resampling.BOX)


def variant_count(pictures: int) -> int:
    """A small folder makes up for its few pictures with more variants of each."""
    return min(max(1200 // max(pictures, 1), LEAST_VARIANTS), MOST_VARIANTS)


def variant_names(sample: Sample, count: int) -> tuple[str, ...]:
    first, *others = sample.random(1).permutation(["jpeg75", "shared", "rehandled"]).tolist()
    return ("original", first, *_CHAINS[:3], *others, *_CHAINS[3:])[:count]


def variants(sample: Sample, image: Image.Image, count: int) -> Iterator[tuple[str, Image.Image]]:
    """The first `count` of a fixed sequence."""
    reduced = _for_handling(image)
    for name in variant_names(sample, count):
        if name in CONDITIONS:
            yield name, CONDITIONS[name](image, sample.random(0))
        else:
            yield name, randomly_handled(reduced, sample.random(2, VARIANTS.index(name)))


def face_variants(sample: Sample, image: Image.Image) -> Iterator[tuple[str, Image.Image]]:
    """The largest face, if there is one, handled in two ways. Calibration uses the first."""
    reduced = _for_handling(image)
    if faces := face_reader("dlib").faces(Picture(reduced)) if DOWNLOADS["dlib"].find() else []:
        portrait = reduced.crop(portrait_box(faces[0], reduced.size))
        for seed, name in enumerate(CUT_OUTS, 3):
            yield name, _as_cut_out(portrait, sample.random(seed))


def _for_handling(image: Image.Image) -> Image.Image:
    """Engines read a larger picture at half its size or less, so handling it whole would only cost time."""
    return Picture(image).reduced(2 * min(image.size) / _MOST_HANDLED_SIDE)


def randomly_handled(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """A chain of what happens to a picture that is passed on, the same for both classes."""
    if random.random() < 0.35:
        image = _cropped(image, random)
    if random.random() < 0.25:
        image = randomly_compressed(image, random)
    if random.random() < 0.65:
        image = _at_a_usual_size(image, random)
    if random.random() < 0.3:
        image = randomly_edited(scaled(image, min(1.0, _MOST_EDITED_SIDE / min(image.size))), random)
    if random.random() < 0.06:
        image = greyscale(image)
    ending = random.random()
    if ending < 0.14:
        return resaved(image, "WEBP", quality=int(random.integers(40, 91)), method=0)
    return randomly_compressed(image, random) if ending < 0.75 else image


def _cropped(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """Framing and shape differ by source, so they must not be what is learned."""
    width, height = (max(min(side, 224), int(side * random.uniform(0.5, 1))) for side in image.size)
    return image.crop(box_anywhere(image.size, width, height, random))


def _at_a_usual_size(image: Image.Image, random: np.random.Generator) -> Image.Image:
    shorter = min(image.size)
    fitting = [side for side in _USUAL_SIDES if shorter / 5 <= side <= shorter * 1.3]
    factor = random.choice(fitting) / shorter if fitting else 1.0
    return resized(image, factor, _FILTERS[random.integers(len(_FILTERS))])


def _as_cut_out(portrait: Image.Image, random: np.random.Generator) -> Image.Image:
    """As a face comes out of a group photo or a collage."""
    if portrait.width > 512 or random.random() < 0.5:
        portrait = resized(portrait, min(1.0, random.choice([136, 160, 192, 240, 320, 448]) / portrait.width))
    if random.random() < 0.3:
        return portrait
    # It is cut out after the picture was saved, so JPEG's grid lies anywhere in it.
    margin = (*random.integers(0, 16, 2).tolist(), 0, 0)
    saved = randomly_compressed(ImageOps.expand(portrait, margin, "grey"), random)
    return ImageOps.crop(saved, margin)
