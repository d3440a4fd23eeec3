"""Evenly spaced, upright frames of a video."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import Image

from ganscope.engines.files import printable
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem

if TYPE_CHECKING:
    import av

FRAMES = 16
MAX_VIDEO_BYTES = 32 << 30
MAX_FRAME_PIXELS = 40_000_000
_STILL_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1", b"avif", b"avis", b"crx ")
_DEMUXERS = {
    "MP4": "mov",
    "Matroska": "matroska",
    "AVI": "avi",
    "FLV": "flv",
    "ASF": "asf",
    "MPEG": "mpeg",
    "MPEG-TS": "mpegts",
}


def video_container(file: BinaryIO) -> str | None:
    """FFmpeg is told the container and never guesses, since a playlist could make it open other files or hosts."""
    head = file.read(400)
    file.seek(0)
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
        return None if head[8:12] in _STILL_BRANDS else "MP4"
    if head[:4] == b"RIFF" and head[8:12] == b"AVI ":
        return "AVI"
    if head[:3] != b"GIF" and b"GGG" in (head[::188], head[4::192]) and not head.isascii():
        return "MPEG-TS"
    return {b"\x1aE\xdf\xa3": "Matroska", b"FLV\x01": "FLV", b"0&\xb2u": "ASF", b"\0\0\x01\xba": "MPEG"}.get(head[:4])


class Video:
    def __init__(self, container: "av.container.InputContainer") -> None:
        if not container.streams.video:
            raise Problem("The file has no video stream.")
        self._container = container
        self._stream = container.streams.video[0]
        if self._stream.codec_context is None or not self._stream.time_base:
            raise Problem("The video's codec is not supported.")
        if self._stream.codec_context.width * self._stream.codec_context.height > MAX_FRAME_PIXELS:
            raise Problem(f"The video is over the limit of {MAX_FRAME_PIXELS // 1_000_000} megapixels a frame.")
        self._stream.codec_context.thread_count = 1
        self._tick = float(self._stream.time_base)
        self._start = (self._stream.start_time or 0) * self._tick
        self._frames: Iterator[av.VideoFrame] = container.decode(self._stream)
        self._position = self._start
        self.metadata = {printable(key): printable(value) for key, value in container.metadata.items()}

    def sampled(self) -> Iterator[tuple[float, Picture]]:
        duration, last = self._duration(), None
        for index in range(FRAMES):
            found = self.frame_at(duration * index / FRAMES)
            if found and found[0] != last:
                last = found[0]
                yield found
        if last is None:
            raise Problem("The video is truncated or damaged: no frame could be decoded.")

    def frame_at(self, seconds: float) -> tuple[float, Picture] | None:
        """The first frame from `seconds` on, and its time."""
        target = self._start + seconds - 1e-3
        # A seek goes back to a key frame, so a short step forward is cheaper to decode through.
        if not -0.01 <= target - self._position <= 2:
            self._container.seek(int((target + 1e-3) / self._tick), stream=self._stream)
            self._frames = self._container.decode(self._stream)
        for frame in self._frames:
            self._position = self._position if frame.time is None else frame.time
            if frame.time is None or frame.time >= target:
                upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                return round(self._position - self._start, 3), Picture(Image.fromarray(upright))
        return None

    def _duration(self) -> float:
        if self._stream.duration:
            return self._stream.duration * self._tick
        if self._container.duration:
            return self._container.duration / 1e6
        # Browsers and screen recorders write no duration.
        end = max((packet.pts or 0 for packet in self._container.demux(self._stream)), default=0) * self._tick
        self._position = float("inf")
        return end - self._start


@contextmanager
def open_video(file: BinaryIO, container: str) -> Iterator[Video]:
    import av  # A tenth of a second that scans of still images need not pay.

    if os.fstat(file.fileno()).st_size > MAX_VIDEO_BYTES:
        raise Problem(f"The file is over the limit of {MAX_VIDEO_BYTES >> 30} GiB for a video.")
    file.seek(0)
    try:
        options = {"protocol_whitelist": "none"}
        # Tags need not be UTF-8. PyAV 19 always escapes such bytes, and earlier releases must be told to.
        lenient: dict[str, Any] = (
            {"metadata_errors": "surrogateescape"} if int(av.__version__.split(".")[0]) < 19 else {}
        )
        with av.open(file, "r", _DEMUXERS[container], options, **lenient) as opened:
            yield Video(opened)
    except av.FFmpegError as error:
        raise Problem(f"The video is truncated or damaged: {error.strerror}.") from error
