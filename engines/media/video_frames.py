"""The packets and frames of one video stream, read on past any damage."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from PIL import Image

from ganscope.engines.files import printable
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem, Unsupported

MAX_FRAME_PIXELS = 40_000_000
_MOST_READ_FAULTS = 100
# Times are kept to the millisecond.
_SLACK = 0.0006
_CHEAP_STEP_SECONDS = 2
_LIMITS = {"max_pixels": str(MAX_FRAME_PIXELS)}
# Tags need not be UTF-8. PyAV 19 always escapes such bytes, and earlier releases must be told to.
_LENIENT: dict[str, Any] = {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}

Packet = Any


class TimedFrame(NamedTuple):
    seconds: float
    frame: av.VideoFrame


class Video:
    """Times count from the stream's first frame. `damaged` gathers those at which reading or decoding failed."""

    def __init__(self, file: BinaryIO, demuxer: str, number: int) -> None:
        self._file, self._demuxer, self._number = file, demuxer, number
        self._open()
        tags = {**self.stream.metadata, **self.container.metadata}
        self.metadata = {printable(key): printable(value) for key, value in tags.items()}
        self.codec = self.stream.codec_context.name if self.stream.codec_context else None
        self.frame_rate = float(self.stream.average_rate) if self.stream.average_rate else None
        self.damaged: set[float] = set()
        self.key_times: list[float] | None = None
        self.tick = float(self.stream.time_base or 0)
        self.start = (self.stream.start_time or 0) * self.tick
        self.frame_seconds = 1 / float(self.stream.guessed_rate or 25)
        self._ahead: Iterator[TimedFrame] = iter(())
        self._showing: TimedFrame | None = None
        self._next: TimedFrame | None = None

    def _open(self) -> None:
        self._file.seek(0)
        options = {"protocol_whitelist": "none", **_LIMITS}
        self.container: InputContainer = av.open(self._file, "r", self._demuxer, options, **_LENIENT)
        # Cover art is a stream too, and goes last.
        streams = sorted(self.container.streams.video, key=lambda one: Disposition.attached_pic in one.disposition)
        self.streams = len(streams)
        if self._number >= len(streams):
            self.close()
            raise Unsupported("The file has no video stream.")
        self.stream = streams[self._number]
        self._unread = True

    def close(self) -> None:
        self.container.close()

    @property
    def frame_pixels(self) -> int:
        return self._decoder().width * self._decoder().height

    def _decoder(self) -> av.VideoCodecContext:
        decoder = self.stream.codec_context
        if decoder is None or not self.tick:
            raise Problem("The video's codec is not supported.")
        if not decoder.is_open:
            if decoder.width * decoder.height > MAX_FRAME_PIXELS:
                raise Problem(f"The video is over the limit of {MAX_FRAME_PIXELS // 1_000_000} megapixels a frame.")
            decoder.thread_count, decoder.options = 1, dict(_LIMITS)
        return decoder

    def seconds(self, stamp: int | None) -> float | None:
        return None if stamp is None else round(stamp * self.tick - self.start, 3)

    def time_of(self, packet: Packet) -> float:
        return self.seconds(packet.dts if packet.pts is None else packet.pts) or 0.0

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for packet in self.from_start():
            digest.update(packet)
        return digest.hexdigest()

    def from_start(self, every_stream: bool = False) -> Iterator[Packet]:
        """Opening anew is the one way back to the first packet that works in every container."""
        if not self._unread:
            self.close()
            self._open()
        return self._packets(every_stream)

    def _packets(self, every_stream: bool = False) -> Iterator[Packet]:
        self._unread, self._showing = False, None
        reached = 0.0
        for _ in range(_MOST_READ_FAULTS):
            try:
                for packet in self.container.demux() if every_stream else self.container.demux(self.stream):
                    if packet.size:
                        if packet.stream_index == self.stream.index:
                            reached = self.time_of(packet)
                        yield packet
                return
            except (av.FFmpegError, IndexError):  # PyAV raises the second for a stream that appears midway.
                self.damaged.add(reached)

    def decode(self, packets: Iterable[Packet]) -> Iterator[TimedFrame]:
        """The sound frames of a run of packets that starts at a key frame."""
        decoder = self._decoder()
        decoder.flush_buffers()
        sent, seconds = 0.0, -self.frame_seconds
        for packet in chain(packets, [None]):
            sent = sent if packet is None else self.time_of(packet)
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                self.damaged.add(sent)
                continue
            for frame in frames:
                stamped = self.seconds(frame.pts)
                # Frames come out in the order of showing, which AVI's stamps do not follow.
                in_order = stamped is not None and (stamped > seconds or seconds < 0)
                seconds = stamped if stamped is not None and in_order else round(seconds + _SLACK * 2, 3)
                if frame.is_corrupt:
                    self.damaged.add(seconds)
                else:
                    yield TimedFrame(seconds, frame)

    def frame_at(self, seconds: float) -> Picture:
        """What a player shows at that time."""
        target = seconds + _SLACK
        if not self._can_step_to(target):
            self._ahead = self._frames_from_before(target)
            first, self._next = next(self._ahead, None), next(self._ahead, None)
            self._showing = first
        while self._next and self._next.seconds <= target:
            self._showing, self._next = self._next, next(self._ahead, None)
        if self._showing is None:
            raise Problem("The video is truncated or damaged: no frame could be decoded.")
        return Picture(upright(self._showing.frame))

    def _can_step_to(self, target: float) -> bool:
        """A seek goes back to a key frame, so decoding onwards is cheaper unless one lies between."""
        if self._showing is None or target < self._showing.seconds:
            return False
        if self.key_times is None:
            return target - self._showing.seconds <= _CHEAP_STEP_SECONDS
        return bisect_right(self.key_times, target) == bisect_right(self.key_times, self._showing.seconds)

    def _frames_from_before(self, target: float) -> Iterator[TimedFrame]:
        """A seek in a file without an index can land past the key frame that is needed, so it is tried further back."""
        for back in (0, 1, 4, 16, 64):
            if target - back <= _CHEAP_STEP_SECONDS:
                break
            try:
                self.container.seek(int((self.start + target - back) / self.tick), stream=self.stream)
            except av.FFmpegError:
                break
            packets = self._packets()
            key = next((packet for packet in packets if packet.is_keyframe or self.time_of(packet) > target), None)
            if key is not None and self.time_of(key) <= target:
                frames = self.decode(chain([key], packets))
                if (first := next(frames, None)) and first.seconds <= target:
                    return chain([first], frames)
        return self.decode(self.from_start())


def upright(frame: av.VideoFrame) -> Image.Image:
    """Turned and mirrored as the display matrix says. It takes (x, y) to (a x + c y, b x + d y)."""
    pixels = frame.to_ndarray(format="rgb24")
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        across, down = a, d
        if abs(b) > abs(a):
            pixels, across, down = pixels.swapaxes(0, 1), c, b
        if across < 0:
            pixels = pixels[:, ::-1]
        if down < 0:
            pixels = pixels[::-1]
    return Image.fromarray(pixels)
