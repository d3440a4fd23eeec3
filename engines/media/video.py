"""Telling a video from other files, and opening one of its streams."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, BinaryIO

from ganscope.engines.problems import Problem

if TYPE_CHECKING:
    from ganscope.engines.media.video_frames import Video

MAX_VIDEO_BYTES = 32 << 30
_STILL_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1", b"avif", b"avis", b"crx ")
_SIGNATURES = {b"\x1aE\xdf\xa3": "Matroska", b"FLV\x01": "FLV", b"0&\xb2u": "ASF", b"\0\0\x01\xba": "MPEG"}
_DEMUXERS = {
    "MP4": "mov",
    "Matroska": "matroska",
    "AVI": "avi",
    "FLV": "flv",
    "ASF": "asf",
    "MPEG": "mpeg",
    "MPEG-TS": "mpegts",
}
_HEAD_BYTES = 2048


def video_container(file: BinaryIO) -> str | None:
    """FFmpeg is told the container and never guesses, since a playlist could make it open other files or hosts."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if _starts_with_movie_box(head):
        return None if head[8:12] in _STILL_BRANDS else "MP4"
    if head[:4] == b"RIFF" and head[8:12] == b"AVI ":
        return "AVI"
    if _is_transport_stream(head):
        return "MPEG-TS"
    return _SIGNATURES.get(head[:4])


def _starts_with_movie_box(head: bytes) -> bool:
    """A box is its length and its name. Text can spell the name, but holds no zero byte."""
    length, name = int.from_bytes(head[:4]), head[4:8]
    if name in (b"ftyp", b"wide"):
        return 8 <= length < 4096
    if name in (b"free", b"skip"):
        return head[length + 4 : length + 8] in (b"moov", b"mdat")
    return name in (b"moov", b"mdat") and b"\0" in head


def _is_transport_stream(head: bytes) -> bool:
    """Each packet of 188 bytes starts with a G. Camcorders put four bytes before it."""
    starts = (head[::188], head[4::192])
    return b"\0" in head and any(len(marks) >= 3 and set(marks) == set(b"G") for marks in starts)


@contextmanager
def open_video(file: BinaryIO, container: str, stream: int = 0) -> Iterator["Video"]:
    # A tenth of a second that scans of still images need not pay.
    import av

    from ganscope.engines.media.video_frames import Video

    if file.seek(0, os.SEEK_END) > MAX_VIDEO_BYTES:
        raise Problem(f"The file is over the limit of {MAX_VIDEO_BYTES >> 30} GiB for a video.")
    try:
        with closing(Video(file, _DEMUXERS[container], stream)) as video:
            yield video
    except av.FFmpegError as error:
        raise Problem(f"The video is truncated or damaged: {error.strerror}.") from error
