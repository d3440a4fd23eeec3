"""Judging one stream of a video by a bounded number of its frames."""

import math
from dataclasses import dataclass
from dataclasses import replace as with_fields
from itertools import pairwise

from msgspec.structs import replace

from ganscope.engines.examination import Part
from ganscope.engines.likeness import likeness_of
from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.glances import choose
from ganscope.engines.media.video_frames import Video
from ganscope.engines.media.video_survey import Survey, survey
from ganscope.engines.record import Frame, Record, Region
from ganscope.engines.regions.names import timed_name
from ganscope.engines.regions.spans import Sighting, joined, shares, spans, stretches, tracks
from ganscope.engines.regions.stills import StillExaminer, distinct_faces, gap
from ganscope.engines.verdict.calibration import Calibration
from ganscope.engines.verdict.decide import decide, rule_on, tries_among, worst_of

_SECONDS_APART = 2
_FEWEST_BY_TIME, _MOST_BY_TIME = 8, 30
_MOST_BY_SCENE = 12
_MOST_CLOSER = 8
# Pictures within the frames, and as many faces, shared out among the frames.
_INNER_PARTS = 48


@dataclass(frozen=True)
class _Judged:
    parts: list[Part]
    size: tuple[int, int]
    likeness: str
    excess: float


def judge_video(video: Video, provenance: Provenance, stills: StillExaminer, calibration: Calibration) -> Record:
    seen = survey(video)
    frames = _judge_frames(video, seen, stills, calibration)
    times = stretches(list(frames), seen.glances, seen.seconds)
    tries = _tries(frames, shares(times, seen.glances), calibration)
    sightings = _sightings(frames, times, tries, calibration)
    worst = sightings[worst_of([one.ruling for one in sightings])]
    found_spans, found_tracks = list(spans(sightings)), tracks(sightings)
    around = next((run for run in (*found_tracks, *found_spans) if any(one is worst for one in run)), [worst])
    parts = [with_fields(one.part, region=one.region, name=timed_name(joined(around))) for one in sightings]
    sampled = (
        f"{len(frames)} of its frames were judged, chosen by time and by change of scene. The error rates were "
        "measured on still pictures, so no video is cleared."
    )
    record = decide(parts, provenance, calibration, [gap("video", text) for text in (*seen.gaps, sampled)], tries)
    shown = frames[worst.glance]
    return replace(
        record,
        width=shown.size[0],
        height=shown.size[1],
        likeness=shown.likeness,
        shown_seconds=seen.glances[worst.glance].at,
        frames=[Frame(seen.glances[number].at, _score_of(number, sightings)) for number in frames],
        regions=[*(replace(joined(run), kind="span") for run in found_spans), *map(joined, found_tracks)],
        faces=distinct_faces(record.faces),
    )


def _judge_frames(video: Video, seen: Survey, stills: StillExaminer, calibration: Calibration) -> dict[int, _Judged]:
    """By the number of each frame's glance, in order."""
    by_time = min(max(math.ceil(seen.seconds / _SECONDS_APART), _FEWEST_BY_TIME), _MOST_BY_TIME)
    chosen = choose(seen.glances, seen.seconds, by_time, _MOST_BY_SCENE)
    most = max(_INNER_PARTS // len(chosen), 2)

    def judge(number: int) -> _Judged:
        picture = video.frame_at(seen.glances[number].at)
        parts = stills.examine(picture, most, most).parts
        excess = max(rule_on(part.examination, calibration).excess for part in parts)
        return _Judged(parts, picture.size, likeness_of(picture), excess)

    frames = {number: judge(number) for number in chosen}
    # Two rounds, each in order of time, since every step back decodes from a key frame again.
    for _ in range(2):
        frames |= {number: judge(number) for number in _closer(frames)}
    return dict(sorted(frames.items()))


def _closer(frames: dict[int, _Judged]) -> list[int]:
    """Half way from each suspicious frame to a neighbour that is not, the most suspicious first."""
    excess = {number: frames[number].excess for number in sorted(frames)}
    borders = [
        (max(excess[sooner], excess[later]), (sooner + later) // 2)
        for sooner, later in pairwise(excess)
        if later - sooner > 1 and (excess[sooner] >= 0) != (excess[later] >= 0)
    ]
    return sorted(number for _, number in sorted(borders, reverse=True)[: _MOST_CLOSER // 2])


def _tries(frames: dict[int, _Judged], share_of: dict[int, float], calibration: Calibration) -> float:
    parts = [(part, share_of[number] / len(frame.parts)) for number, frame in frames.items() for part in frame.parts]
    return tries_among(
        [rule_on(part.examination, calibration).excess for part, _ in parts], [share for _, share in parts]
    )


def _sightings(
    frames: dict[int, _Judged], times: dict[int, tuple[float, float]], tries: float, calibration: Calibration
) -> list[Sighting]:
    sightings = []
    for number, frame in frames.items():
        start, end = times[number]
        for part in frame.parts:
            region = replace(part.region or Region("span", (0, 0, *frame.size)), from_seconds=start, to_seconds=end)
            suspicious = rule_on(part.examination, calibration).excess >= 0
            sightings.append(Sighting(number, part, region, rule_on(part.examination, calibration, tries), suspicious))
    return sightings


def _score_of(glance: int, sightings: list[Sighting]) -> float | None:
    worst = max((one.ruling for one in sightings if one.glance == glance), key=lambda ruling: ruling.excess)
    return None if worst.ground == "unfit" else worst.score
