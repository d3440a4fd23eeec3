"""Joining the judged frames of a video into spans, and their faces into tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from msgspec.structs import replace

from ganscope.engines.examination import Part
from ganscope.engines.media.glances import NEW_SCENE, Glance, differences
from ganscope.engines.record import Region
from ganscope.engines.regions.texture import area, shared_area
from ganscope.engines.verdict.decide import Ruling


@dataclass(frozen=True)
class Sighting:
    """A part of the frame of a glance. `ruling` is among all of the video's parts, and `suspicious` is judged alone."""

    glance: int
    part: Part
    region: Region
    ruling: Ruling
    suspicious: bool


def stretches(judged: Sequence[int], glances: Sequence[Glance], seconds: float) -> dict[int, tuple[float, float]]:
    """The time that each judged frame stands for: up to the cut between it and the next, or else half way."""
    borders = [0.0]
    for sooner, later in pairwise(judged):
        pixels = np.stack([glance.pixels for glance in glances[sooner : later + 1]])
        jumps = differences(pixels[:-1], pixels[1:])
        is_cut = jumps.max() >= NEW_SCENE
        borders.append(glances[sooner + 1 + int(jumps.argmax()) if is_cut else (sooner + later + 1) // 2].at)
    return dict(zip(judged, zip(borders, [*borders[1:], seconds], strict=True), strict=True))


def spans(sightings: Sequence[Sighting]) -> Iterator[list[Sighting]]:
    """Runs of judged frames of which each has a suspicious part."""
    suspicious = {one.glance for one in sightings if one.suspicious}
    for is_suspicious, run in groupby(sightings, lambda one: one.glance in suspicious):
        if is_suspicious:
            yield list(run)


def tracks(sightings: Sequence[Sighting]) -> list[list[Sighting]]:
    """A face is followed while it stays near its place from one judged frame to the next."""
    found: list[list[Sighting]] = []
    previous = None
    for glance, frame in groupby(sightings, lambda one: one.glance):
        for face in (one for one in frame if one.region.kind == "face"):
            going = [track for track in found if track[-1].glance == previous]
            nearest = max(going, key=lambda track: shared_area(track[-1].region.box, face.region.box), default=None)
            if nearest and shared_area(nearest[-1].region.box, face.region.box) > 0.4 * area(face.region.box):
                nearest.append(face)
            else:
                found.append([face])
        previous = glance
    return found


def joined(run: Sequence[Sighting]) -> Region:
    """It has the box, score and verdict of its worst sighting. No part of a video is ever cleared."""
    worst = max(run, key=lambda one: one.ruling.excess)
    return replace(
        worst.region,
        score=worst.ruling.score,
        verdict="likely_generated" if worst.ruling.ground == "strong" else "inconclusive",
        from_seconds=run[0].region.from_seconds,
        to_seconds=run[-1].region.to_seconds,
    )
