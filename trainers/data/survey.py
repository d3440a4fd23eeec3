"""Whether a folder of real photos is fit to train a simulator on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import ImageOps

from ganscope.engines.jobs.parallel import default_jobs, map_in_threads
from ganscope.engines.jobs.progress import Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import TILE
from ganscope.engines.problems import Problem
from ganscope.trainers.data.dataset import Sample, list_folder

LEAST_PHOTOS = 20
ADVISED_PHOTOS = 200
THUMBNAIL = 72
_THUMBNAILS = 24


@dataclass
class Survey:
    usable: list[Sample] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    thumbnails: list[np.ndarray] = field(default_factory=list)

    @property
    def refusal(self) -> str | None:
        if len(self.usable) >= LEAST_PHOTOS:
            return None
        return f"Too few photos: {len(self.usable)} are usable, and training needs at least {LEAST_PHOTOS}."


@dataclass
class _Look:
    likeness: bytes
    side: int
    heavily_compressed: bool
    thumbnail: np.ndarray | None


def survey_folder(folder: Path) -> Work[Survey]:
    samples = list_folder(folder, fake=False)
    shown = set(samples[:: max(1, len(samples) // _THUMBNAILS)][:_THUMBNAILS])
    looks = yield from map_in_threads(
        "Reading photos", lambda sample: _look(sample, sample in shown), samples, min(4, default_jobs())
    )
    survey, first_of, kept = Survey(), dict[bytes, str](), []
    for sample, look in zip(samples, looks, strict=True):
        name = sample.name.removeprefix("real/")
        if isinstance(look, str):
            survey.skipped.append((name, look))
        elif (twin := first_of.setdefault(look.likeness, name)) != name:
            # A copy on each side of the split would make the held-back photos look better than they are.
            survey.skipped.append((name, f"It is a duplicate of {twin}."))
        else:
            survey.usable.append(sample)
            kept.append(look)
    survey.thumbnails = [look.thumbnail for look in kept if look.thumbnail is not None]
    survey.advice = [] if survey.refusal else list(_concerns(kept))
    return survey


def _concerns(looks: list[_Look]) -> Iterator[str]:
    if len(looks) < ADVISED_PHOTOS:
        yield f"With under {ADVISED_PHOTOS} photos, the threshold rests on few examples and false alarms may pass 1%."
    if sum(look.side < 256 for look in looks) > len(looks) / 2:
        yield "Most photos are under 256 px, so the detector sees little of each."
    if sum(look.heavily_compressed for look in looks) > len(looks) / 2:
        yield "Most photos are too compressed to cover the spectrum; the detector may take any sharp photo for a fake."


def _look(sample: Sample, with_thumbnail: bool) -> _Look | str:
    try:
        picture = load_picture(sample.path)
    except Problem as problem:
        return str(problem)
    if min(picture.image.size) < TILE:
        return f"It is too small: each side needs {TILE} px."
    if not picture.tiles.corners:
        return "It is too flat to learn from."
    small = picture.reduced(min(picture.image.size) / THUMBNAIL)
    # Which cells of a 12 × 12 grid are brighter than the median survives resaving and resizing.
    cells = np.asarray(small.convert("L").resize((12, 12)))
    likeness = np.packbits(cells > np.median(cells)).tobytes()
    thumbnail = np.asarray(ImageOps.fit(small, (THUMBNAIL, THUMBNAIL))) if with_thumbnail else None
    return _Look(likeness, min(picture.image.size), picture.quality.compression == "heavy", thumbnail)
