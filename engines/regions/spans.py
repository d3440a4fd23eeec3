"""Joining the judged frames of a video into spans, and their faces into tracks."""

from bisect import bisect_right
from collections import defaultdict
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

_LEAST_SECONDS = 0.001


@dataclass(frozen=True)
class Sighting:
    """A part of the frame of a glance. `ruling` is among all of the video's parts, and `suspicious` is judged alone."""

    glance: int
    part: Part
    region: Region
    ruling: Ruling
    suspicious: bool


def stretches(judged: Sequence[int], glances: Sequence[Glance], seconds: float) -> dict[int, tuple[float, float]]:
    """The time that each judged frame stands for: as far as the nearest cut, or else half way to the next one."""
    times = [0.0, *(glance.at for glance in glances[1:]), seconds]
    cuts = [0, *_cuts(glances), len(glances)]
    halves = [0, *((sooner + later + 1) // 2 for sooner, later in pairwise(judged)), len(glances)]
    neighbours = [-1, *judged, len(glances)]
    found = {}
    for place, number in enumerate(judged):
        before, after = cuts[bisect_right(cuts, number) - 1], cuts[bisect_right(cuts, number)]
        start = before if before > neighbours[place] else halves[place]
        end = after if after <= neighbours[place + 2] else halves[place + 1]
        found[number] = (times[start], times[end])
    return found


def shares(times: dict[int, tuple[float, float]], glances: Sequence[Glance]) -> dict[int, float]:
    """Each judged frame's share of the false alarms that a file may have: half go by time, and half evenly by scene."""
    cuts = _cuts(glances)
    lengths = {number: max(end - start, _LEAST_SECONDS) for number, (start, end) in times.items()}
    scenes: defaultdict[int, float] = defaultdict(float)
    for number, length in lengths.items():
        scenes[bisect_right(cuts, number)] += length
    return {
        number: (length / sum(lengths.values()) + length / scenes[bisect_right(cuts, number)] / len(scenes)) / 2
        for number, length in lengths.items()
    }


def _cuts(glances: Sequence[Glance]) -> list[int]:
    """The glances that differ from the one before by much more than the video's usual motion."""
    if len(glances) < 2:
        return []
    pixels = np.stack([glance.pixels for glance in glances])
    jumps = differences(pixels[:-1], pixels[1:])
    usual = float(np.quantile(jumps, 0.25, method="lower"))
    return [int(number) + 1 for number in np.flatnonzero(jumps >= max(NEW_SCENE, 3 * usual))]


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
