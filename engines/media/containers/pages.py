"""A picture's pages or frames, and a video's streams, where there are several."""

from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import Image

from ganscope.engines.media.containers.contents import Budget, Contents, Member, Page, Stream
from ganscope.engines.media.decode import Pages
from ganscope.engines.media.glances import GLANCE_SIDE, Glance, choose
from ganscope.engines.media.video import open_video
from ganscope.engines.problems import Problem

MOST_FRAMES = 16
MAX_STREAMS = 16
_PIXEL_BUDGET = 1_000_000_000


def read_pages(data: bytes, budget: Budget) -> Contents | None:
    pages = Pages(data)
    if pages.count == 1:
        return None
    sampled = pages.animated and pages.count > MOST_FRAMES
    budget.charge(MOST_FRAMES if sampled else pages.count)
    word = "frame" if pages.animated else "page"
    members = [Member(f"{word} {number + 1}", 0, partial(_page, pages, number)) for number in range(pages.count)]
    return Contents("pages", members, sample=partial(_sample, pages) if sampled else None)


def _page(pages: Pages, number: int) -> Page:
    return Page.of(pages.decode(number))


def _sample(pages: Pages) -> list[int]:
    """The first frame, evenly spaced ones, and those that show something else."""
    glances: list[Glance] = []
    pixels = 0
    while len(glances) < pages.count and pixels < _PIXEL_BUDGET:
        try:
            image = pages.decode(len(glances)).picture.image
        except Problem:
            break
        pixels += image.width * image.height
        small = image.resize((GLANCE_SIDE, GLANCE_SIDE), Image.Resampling.BOX)
        glances.append(Glance(len(glances), np.asarray(small, np.float32)))
    half = MOST_FRAMES // 2
    return sorted({0, *(choose(glances, len(glances), half, half - 1) if glances else ())})


def read_streams(file: BinaryIO, container: str, budget: Budget) -> Contents | None:
    with open_video(file, container) as video:
        count = video.streams
    if count == 1:
        return None
    if count > MAX_STREAMS:
        raise Problem(f"The file is over the limit of {MAX_STREAMS} video streams.")
    budget.charge(count)
    return Contents("streams", [Member(f"stream {number + 1}", 0, partial(Stream, number)) for number in range(count)])
