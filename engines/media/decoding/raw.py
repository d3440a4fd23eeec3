"""Camera raw files, developed by LibRaw."""

import io
from contextlib import suppress

import numpy as np
import rawpy
from PIL import Image

from ganscope.engines.media.decoding.formats import RAW
from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.decoding.reader import Stored, check_size
from ganscope.engines.problems import Problem

_UNDEVELOPED = "This camera raw file is damaged, or of a kind that LibRaw cannot develop"
_PADDING = b"\x55\xaa" * (1 << 15)
# LibRaw's codes for a turn, as EXIF's.
_ORIENTATIONS = {1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}


class NotDeveloped(Problem):
    """LibRaw does not know the file, or finds its header damaged."""


class RawReader:
    format, count, animated = RAW, 1, False

    def __init__(self, data: bytes, at_least: int | None = None) -> None:
        self._data = data
        with _opened(data) as raw:
            check_size(raw.sizes.raw_width, raw.sizes.raw_height)
            self._halved = at_least is not None and min(raw.sizes.width, raw.sizes.height) >= 2 * at_least

    def read(self, page: int) -> Stored:
        with suppress(rawpy.LibRawError), _opened(self._data) as raw:
            if not _reads_past_the_end(raw, self._data):
                return Stored(Image.fromarray(raw.postprocess(use_camera_wb=True, half_size=self._halved).squeeze()))
        preview = _preview(self._data)
        if preview is None:
            raise Problem(f"{_UNDEVELOPED}.")
        preview.gaps.append(f"{_UNDEVELOPED}, so only the preview inside it was examined.")
        return preview


def _reads_past_the_end(raw: rawpy.RawPy, data: bytes) -> bool:
    """Some of LibRaw's decoders make up what a cut file lacks. What they make then depends on what is appended."""
    with _opened(data + _PADDING) as padded:
        return not np.array_equal(raw.raw_image, padded.raw_image)


def _preview(data: bytes) -> Stored | None:
    """The largest picture that the camera made of the sensor's data."""
    try:
        with _opened(data) as raw:
            preview, orientation = raw.extract_thumb(), _ORIENTATIONS.get(raw.sizes.flip, 1)
    except (rawpy.LibRawError, NotImplementedError):
        return None
    if preview.format != rawpy.ThumbFormat.JPEG:
        return Stored(Image.fromarray(preview.data.squeeze()), orientation)
    stored = JpegReader(preview.data).read(0)
    return Stored(stored.image, orientation, stored.gaps)


def _opened(data: bytes) -> rawpy.RawPy:
    raw = rawpy.RawPy()
    try:
        raw.open_buffer(io.BytesIO(data))
    except rawpy.LibRawError:
        raise NotDeveloped(f"{_UNDEVELOPED}.") from None
    return raw
