"""A cheap look through a whole video stream: what it shows when, and what is missing from it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

import numpy as np
from av.video.reformatter import VideoReformatter

from ganscope.engines.media.glances import GLANCE_SIDE, Glance
from ganscope.engines.media.video_frames import Packet, Video
from ganscope.engines.problems import Problem

# A minute of 1080p at 30 frames a second. However small a frame is, it costs as much as one of `_LEAST_PIXELS`.
_PIXEL_BUDGET = 4_000_000_000
_LEAST_PIXELS = 100_000
_ENOUGH_KEY_FRAMES = 64
_MOST_KEY_FRAMES = 400
_GLANCES = 600


@dataclass(frozen=True)
class Survey:
    glances: list[Glance]
    seconds: float
    gaps: list[str]


@dataclass(frozen=True)
class _Index:
    """`runs` counts the packets from each key frame to the next."""

    times: list[float]
    key_times: list[float]
    runs: list[int]
    seconds: float
    missing_seconds: float
    clock_restarts: bool


def survey(video: Video) -> Survey:
    affordable = _PIXEL_BUDGET // max(video.frame_pixels, _LEAST_PIXELS)
    index = _read_index(video)
    video.key_times = sorted(index.key_times)
    depths = _depths(index.runs, affordable)
    glances = _glance(video, index, depths)
    if not glances:
        raise Problem("The video is truncated or damaged: no frame could be decoded.")
    glances = _unsmeared(glances, video.key_times, video.damaged) or glances
    gaps = []
    if index.missing_seconds:
        stated = index.seconds + index.missing_seconds
        gaps.append(f"The video is cut short: {index.missing_seconds:.1f} of its {stated:.1f} s are missing.")
    if video.damaged:
        first, last = (f"{max(seconds, 0):.1f}" for seconds in (min(video.damaged), max(video.damaged)))
        where = f"at {first} s" if first == last else f"between {first} and {last} s"
        gaps.append(f"The video is damaged {where}. The damaged frames were not examined.")
    if index.clock_restarts:
        gaps.append("The video's clock jumps back, as where recordings were joined. Repeated times were not examined.")
    if depths != index.runs:
        unseen = max(later - sooner for sooner, later in pairwise([*(one.at for one in glances), index.seconds]))
        gaps.append(f"The video is too long to decode whole: stretches of up to {unseen:.0f} s were passed over.")
    return Survey(glances, index.seconds, gaps)


def _read_index(video: Video) -> _Index:
    """The packets alone give the true length, which a header may omit or give for the sound."""
    times: list[float] = []
    key_times: list[float] = []
    runs: list[int] = []
    end = file_end = 0.0
    restarts = False
    for packet in video.from_start(every_stream=True):
        if packet.pts is not None and packet.time_base:
            file_end = max(file_end, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
        if packet.stream_index != video.stream.index:
            continue
        seconds = video.time_of(packet)
        if packet.is_keyframe or not runs:
            restarts = restarts or (bool(key_times) and seconds < key_times[-1])
            key_times.append(seconds)
            runs.append(0)
        runs[-1] += 1
        times.append(seconds)
        end = max(end, seconds + ((packet.duration or 0) * video.tick or video.frame_seconds))
    missing = _missing_seconds(video, len(times), end, file_end)
    return _Index(sorted(times), key_times, runs, round(end, 3), missing, restarts)


def _missing_seconds(video: Video, frames: int, end: float, file_end: float) -> float:
    stream = video.stream
    if stream.frames and frames >= stream.frames:
        return 0.0
    if video.container.format.name == "avi":
        # FFmpeg scales a cut AVI's duration down to what is there. Its header counts the frames.
        missing = stream.frames * video.tick - end
    elif stream.frames and stream.duration:
        missing = stream.duration * video.tick - end
    else:
        missing = (video.container.duration or 0) / 1e6 - max(file_end, video.start + end)
    return missing if missing > max(0.25, 3 * video.frame_seconds) else 0.0


def _depths(runs: list[int], affordable: int) -> list[int]:
    """How many packets to decode after each key frame. Encoders start each new scene with one."""
    if sum(runs) <= affordable:
        return runs
    if len(runs) < _ENOUGH_KEY_FRAMES:
        return [min(run, affordable // len(runs)) for run in runs]
    depths = np.zeros(len(runs), int)
    depths[np.linspace(0, len(runs) - 1, min(_MOST_KEY_FRAMES, affordable)).round().astype(int)] = 1
    return [int(depth) for depth in depths]


def _glance(video: Video, index: _Index, depths: list[int]) -> list[Glance]:
    whole = depths == index.runs
    spacing = index.seconds / _GLANCES
    held = {sooner for sooner, later in pairwise([*index.times, index.seconds]) if later - sooner >= spacing}
    shrink = VideoReformatter()
    glances: list[Glance] = []
    for packets in [video.from_start()] if whole else _openings(video, depths):
        for seconds, frame in video.decode(packets):
            since = seconds - glances[-1].at if glances else np.inf
            if seconds >= 0 and (since >= spacing or (since > 0 and seconds in held)):
                small = shrink.reformat(frame, GLANCE_SIDE, GLANCE_SIDE, "rgb24", interpolation="AREA")
                glances.append(Glance(seconds, small.to_ndarray().astype(np.float32)))
    return glances


def _unsmeared(glances: list[Glance], key_times: list[float], damaged: set[float]) -> list[Glance]:
    """Up to the next key frame, a decoder paints over damage. With none to come, such frames are all that there is."""
    first_damage = {bisect_right(key_times, seconds): seconds for seconds in sorted(damaged, reverse=True)}
    first_damage.pop(len(key_times), None)
    return [one for one in glances if one.at < first_damage.get(bisect_right(key_times, one.at), np.inf)]


def _openings(video: Video, depths: list[int]) -> Iterator[Iterator[Packet]]:
    run = -1

    def run_of(packet: Packet) -> int:
        nonlocal run
        if packet.is_keyframe or run < 0:
            run += 1
        return run

    for (_, packets), depth in zip(groupby(video.from_start(), run_of), depths, strict=False):
        if depth:
            yield islice(packets, depth)
