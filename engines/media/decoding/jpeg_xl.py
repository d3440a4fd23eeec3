"""JPEG XL, decoded by libjxl."""

import io

import imagecodecs

from ganscope.engines.media.blocks import boxes
from ganscope.engines.media.decoding.pixels import from_samples
from ganscope.engines.media.decoding.reader import Stored, check_size, unreadable_header

_SIGNATURE = b"\xff\x0a"
_HEADER_BYTES = 64
# Width over height, for the codes from 1 on. Code 0 is followed by the width itself.
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JpegXlReader:
    format, count, animated = "JPEG XL", 1, False

    def __init__(self, data: bytes) -> None:
        self._data = data
        # The library offers no look at the header alone, and would make room for whatever size it claims.
        header = _Header(_start_of_codestream(data))
        check_size(*header.size())
        self._has_animation = header.has_animation()

    def read(self, page: int) -> Stored:
        gaps = ["This JPEG XL file is an animation, of which only the first frame was examined."]
        samples = imagecodecs.jpegxl_decode(self._data, index=0, numthreads=1)
        return Stored(from_samples(samples), gaps=gaps if self._has_animation else [])


def _start_of_codestream(data: bytes) -> bytes:
    if data.startswith(_SIGNATURE):
        return data[2:_HEADER_BYTES]
    file = io.BytesIO(data)
    # A part of a codestream starts with its number.
    starts = {b"jxlc": 0, b"jxlp": 4}
    parts = (box.read(file, _HEADER_BYTES)[starts[box.kind] :] for box in boxes(file) if box.kind in starts)
    start = b"".join(parts)
    if not start.startswith(_SIGNATURE):
        raise unreadable_header("JPEG XL")
    return start[2:_HEADER_BYTES]


class _Header:
    """The fields must be asked for in the order in which they are stored."""

    def __init__(self, start: bytes) -> None:
        self._bits = int.from_bytes(start, "little")

    def size(self) -> tuple[int, int]:
        in_eighths = self._take(1)

        def side() -> int:
            return (self._take(5) + 1) * 8 if in_eighths else self._take_one_of(9, 13, 18, 30) + 1

        height, ratio = side(), self._take(3)
        if not ratio:
            return side(), height
        across, down = _RATIOS[ratio - 1]
        return height * across // down, height

    def has_animation(self) -> bool:
        all_default = self._take(1)
        if all_default or not self._take(1):
            return False
        self._take(3)  # The orientation, which libjxl applies.
        if self._take(1):
            self.size()  # The size at which to show it.
        if self._take(1):
            self._skip_preview_size()
        return bool(self._take(1))

    def _skip_preview_size(self) -> None:
        widths = (0, 0, 5, 9) if self._take(1) else (6, 8, 10, 12)
        self._take_one_of(*widths)
        if not self._take(3):
            self._take_one_of(*widths)

    def _take_one_of(self, *widths: int) -> int:
        return self._take(widths[self._take(2)])

    def _take(self, width: int) -> int:
        self._bits, value = divmod(self._bits, 1 << width)
        return value
