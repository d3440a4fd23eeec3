"""How exactly the pictures within a picture are found, and how often a plain one is split, on the test split."""

import argparse
import io
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from benchmarks import layouts
from benchmarks.common import print_table
from benchmarks.composites import Sources
from ganscope.app.wording import percent_text
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.record import Box
from ganscope.engines.regions.layout import Layout, find_layout

_PLAIN = {"real": ("photo", "face", "art"), "generated": ("stylegan", "commercial", "open-weights")}


def _errors(canvas: Image.Image, boxes: list[Box]) -> list[int]:
    """For each box, how many pixels the worst side of the nearest region is out, after JPEG 80."""
    canvas.save(saved := io.BytesIO(), "JPEG", quality=80)
    found = [inset.box for inset in find_layout(Image.open(saved)).insets]
    return [min((int(np.abs(np.subtract(box, one)).max()) for one in found), default=999) for box in boxes]


def composites(sources: Sources, count: int) -> None:
    random, errors = Random(0), defaultdict(list)
    pictures = [
        layouts.square(sources.draw(random, 400, *random.choice(list(_PLAIN.values()))), 400) for _ in range(count)
    ]
    for picture in pictures:
        for shape in ("square", "round"):
            canvas, box = layouts.screenshot(
                layouts.square(picture, random.choice((256, 400))), shape == "round", random
            )
            errors[f"in a screenshot, {shape}"] += _errors(canvas, [box])
    for start in range(0, count - 6, 7):
        seven = [layouts.square(picture, 256) for picture in pictures[start : start + 7]]
        errors["in a collage"] += _errors(*layouts.collage(seven, random))
    rows = (
        [title, len(some), *(percent_text(sum(error <= most for error in some), len(some)) for most in (1, 3))]
        for title, some in errors.items()
    )
    print_table("Pictures found", ["picture", "count", "within 1 px", "within 3 px"], rows)


def plain(sources: Sources, count: int) -> None:
    rows = []
    for label, families in _PLAIN.items():
        split, seconds = 0, []
        for path in Random(0).sample(sources.of(*families), count):
            image = load_picture(path).image
            start = time.process_time()
            split += find_layout(image) != Layout()
            seconds.append(time.process_time() - start)
        rows.append(
            [label, count, percent_text(split, count), *(f"{1000 * of(seconds):.1f}" for of in (np.median, np.mean))]
        )
    print_table("Plain pictures", ["pictures", "count", "split or trimmed", "median ms", "mean ms"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds test/ with its labels.csv")
    parser.add_argument("--pictures", type=int, default=140, help="that are put into composites")
    parser.add_argument("--plain", type=int, default=400, help="of each class")
    arguments = parser.parse_args()
    test = Sources(arguments.corpus / "test")
    composites(test, arguments.pictures)
    plain(test, arguments.plain)
