"""JPEG and MPO, with what is sound in a damaged one."""

import zlib
from typing import cast

import numpy as np
from PIL import Image, ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from ganscope.engines.media.blocks import JPEG_MARKER, START_OF_SCAN, jpeg_segments
from ganscope.engines.media.decoding.pillow import crop_rows, open_header, orientation_of
from ganscope.engines.media.decoding.reader import Stored, check_size, rows_gap
from ganscope.engines.problems import Problem

_END = b"\xff\xd9"
_EXIF, _ADOBE, _COMMENT = 0xE1, 0xEE, 0xFE
_APPLICATION = range(0xE0, 0xF0)
# Huffman, arithmetic, quantisation and restart tables, and the next scan's header.
_BETWEEN_SCANS = (0xC4, 0xCC, 0xDB, 0xDD, _COMMENT, START_OF_SCAN)
_MOST_SCANS = 1000
_LONGEST_SCAN_HEADER = 12
_MPO_ENTRIES = 0xB002
_BLOCK = 8


class JpegReader:
    animated = False

    def __init__(self, data: bytes, at_least: int | None = None) -> None:
        self._data, self._at_least = data, at_least
        try:
            image = open_header("JPEG", data)
        except (Problem, OSError, ValueError):
            self._data = _without_metadata(data)
            image = open_header("JPEG", self._data)
            exif = (one.body for one in jpeg_segments(data) if one.marker == _EXIF and one.body.startswith(b"Exif"))
            image.info["exif"] = next(exif, b"")
        self.header = cast(JpegImageFile, image)
        self.format = image.format or "JPEG"
        # Phones append previews, depth maps and gain maps in the same way as a stereo camera's second view.
        entries = getattr(image, "mpinfo", {}).get(_MPO_ENTRIES, [])
        views = (number for number, entry in enumerate(entries) if "Multi-Frame" in entry["Attribute"]["MPType"])
        self._views = sorted({0, *views})
        self.count = len(self._views)

    def read(self, page: int) -> Stored:
        image = self.header
        image.seek(self._views[page])
        check_size(*image.size)
        if self._at_least and not page:
            image.draft(None, (self._at_least, self._at_least))
        orientation, info = orientation_of(image), dict(image.info)
        try:
            image.load()
            if page or not _may_be_filled(image):
                return Stored(image.copy() if self.count > 1 else image, orientation, info=info)
        except OSError:
            if page:
                raise
        sound, gaps = _sound_part(self._data)
        return Stored(sound, orientation, gaps, info)


def _may_be_filled(image: Image.Image) -> bool:
    """libjpeg paints mid-grey, and says nothing, where an end marker comes before the last block."""
    corner = np.atleast_1d(np.asarray(image.getpixel((image.width - 1, image.height - 1))))
    return bool(np.abs(corner - 128).max() <= 1) or ImageFile.LOAD_TRUNCATED_IMAGES


def _sound_part(data: bytes) -> tuple[Image.Image, list[str]]:
    """Decode with two different endings. Rows that depend on the ending were not in the file."""
    end = _end_of_scans(data)
    closed, padded = (data[:end].rstrip(b"\xff") + padding + _END for padding in (b"", b"\x55\xaa" * 64))
    if_padded = _band_checksums(open_header("JPEG", padded))
    image = open_header("JPEG", closed)
    differing = np.flatnonzero(_band_checksums(image) != if_padded)
    cause = "truncated" if end >= len(data) - len(_END) else "damaged"
    if not len(differing):
        return image, []
    if image.info.get("progressive") and not _may_be_filled(image):
        return image, [
            f"The file is {cause}: the last of its progressive passes are missing, and with them fine detail."
        ]
    # The row of blocks in which the data ends is part filling, and smoothing spreads that a little upwards.
    rows = (int(differing[0]) - 1) // 2 * 2 * _BLOCK
    if rows <= 0:
        raise Problem(f"The file is {cause}: it holds no whole row of the picture.")
    return crop_rows(image, 0, rows), [rows_gap(cause, rows, image.height)]


def _band_checksums(image: Image.Image) -> np.ndarray:
    """One for each row of blocks."""
    width, height = image.size
    bands = (image.crop((0, top, width, min(top + _BLOCK, height))) for top in range(0, height, _BLOCK))
    return np.array([zlib.crc32(band.tobytes()) for band in bands])


def _end_of_scans(data: bytes) -> int:
    """Where the coded picture stops, be it at an end marker, at a phone's appended data or at the end of the file."""
    position = max((segment.end for segment in jpeg_segments(data)), default=0)
    for _ in range(_MOST_SCANS):
        found = JPEG_MARKER.search(data, position)
        if not found:
            break
        following = []
        for segment in jpeg_segments(data, found.start()):
            if segment.marker not in _BETWEEN_SCANS or segment.end > len(data):
                return found.start()
            following.append(segment)
        if following[-1].marker != START_OF_SCAN or len(following[-1].body) > _LONGEST_SCAN_HEADER:
            return found.start()
        position = following[-1].end
    return len(data)


def _without_metadata(data: bytes) -> bytes:
    """Adobe's segment stays, since it says how the colours are coded."""
    kept, start = [data[:2]], 2
    for marker, _, end in jpeg_segments(data):
        if marker == _ADOBE or marker not in (*_APPLICATION, _COMMENT):
            kept.append(data[start:end])
        start = end
    return b"".join([*kept, data[start:]])
