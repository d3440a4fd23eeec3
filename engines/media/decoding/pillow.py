"""The formats that Pillow decodes.

Each is opened through its own class and not `Image.open`, whose limit on pixels and list of formats are globals
that belong to the program we run in.
"""

import io
import pkgutil
import struct

import numpy as np
from PIL import ExifTags, Image, ImageFile

from ganscope.engines.media.decoding.pixels import known_orientation, strips
from ganscope.engines.media.decoding.reader import (
    Stored,
    cause_of,
    check_frame_size,
    check_size,
    rows_gap,
    unreadable_header,
)

_OPENERS = {
    "JPEG": "PIL.JpegImagePlugin:jpeg_factory",
    "PNG": "PIL.PngImagePlugin:PngImageFile",
    "WEBP": "PIL.WebPImagePlugin:WebPImageFile",
    "GIF": "PIL.GifImagePlugin:GifImageFile",
    "BMP": "PIL.BmpImagePlugin:BmpImageFile",
    "AVIF": "PIL.AvifImagePlugin:AvifImageFile",
    "HEIF": "pillow_heif:HeifImageFile",
    "JPEG2000": "PIL.Jpeg2KImagePlugin:Jpeg2KImageFile",
    "TIFF": "PIL.TiffImagePlugin:TiffImageFile",
}
# These fill their picture row by row, so that what comes before a fault is sound.
_IN_ROWS = ("PNG", "GIF", "BMP", "TIFF")


def open_header(format: str, data: bytes) -> ImageFile.ImageFile:
    try:
        image: ImageFile.ImageFile = pkgutil.resolve_name(_OPENERS[format])(io.BytesIO(data))
    except (SyntaxError, IndexError, TypeError, struct.error):
        raise unreadable_header(format) from None
    check_size(*image.size)
    return image


class PillowReader:
    def __init__(self, format: str, data: bytes) -> None:
        self.format, self._data = format, data
        self._image = open_header(format, data)
        # A HEIF file's main picture need not be its first.
        self._main = self._image.tell()
        self._gaps: list[str] = []
        try:
            self.count: int = getattr(self._image, "n_frames", 1)
        except (OSError, SyntaxError, ValueError, IndexError, struct.error):
            self.count, self._image = 1, open_header(format, data)
            self._gaps = ["The file is damaged after its first frame, so any others could not be read."]
        self.animated = self.count > 1 and format != "HEIF"
        self._check_size = check_frame_size if self.animated else check_size
        self._check_size(*self._image.size)

    def read(self, page: int) -> Stored:
        image = self._image
        image.seek((self._main + page) % self.count)
        self._check_size(*image.size)
        if page:
            # A later frame is drawn over earlier ones, so nothing tells its sound rows from its lost ones.
            image.load()
            stored = Stored(image, orientation_of(image), info=dict(image.info))
        else:
            stored = load_sound_rows(image)
        if self.count > 1:
            # The next frame would be drawn into the same memory.
            stored.image = stored.image.copy()
        stored.gaps += self._gaps
        return stored


def orientation_of(image: Image.Image) -> int:
    try:
        return known_orientation(image.getexif().get(ExifTags.Base.Orientation))
    except Exception:  # Damaged EXIF must not cost a sound picture its verdict.
        return 1


def load_sound_rows(image: ImageFile.ImageFile) -> Stored:
    """The picture, cut down to the rows that the file holds: an engine must never judge a decoder's filling."""
    salvageable = image.format in _IN_ROWS and not _interlaced(image)
    from_bottom = image.format == "BMP" and _stored_upwards(image)
    if salvageable and image.tile and image.format != "TIFF":
        # Pillow discards a truncated picture unless it was given the room for it, as a TIFF's page has been.
        image.im = Image.new(image.mode, image.size).im
    try:
        image.load()
        # A program that we run in can have told Pillow to keep quiet about truncation.
        if not (ImageFile.LOAD_TRUNCATED_IMAGES and salvageable and _filled_rows(image, from_bottom) < image.height):
            return Stored(image, orientation_of(image), info=dict(image.info))
        cause = "truncated"
    except OSError as error:
        if not salvageable:
            raise
        image.tile, cause = [], cause_of(error)
        if not _filled_rows(image, from_bottom):
            raise
    rows = _filled_rows(image, from_bottom)
    top = image.height - rows if from_bottom else 0
    gap = (
        rows_gap(cause, rows, image.height) if rows < image.height else f"The file is {cause}, so pixels may be wrong."
    )
    orientation = orientation_of(image) if "exif" in image.info else 1
    return Stored(crop_rows(image, top, top + max(rows, 1)), orientation, [gap], dict(image.info))


def crop_rows(image: Image.Image, top: int, bottom: int) -> Image.Image:
    # `crop` would apply Pillow's own limit on pixels.
    return image.resize((image.width, bottom - top), Image.Resampling.NEAREST, (0, top, image.width, bottom))


def _interlaced(image: ImageFile.ImageFile) -> bool:
    """Half of an interlaced picture is a lattice of holes, which looks like a generator's traces."""
    if image.format == "GIF":
        return any(isinstance(tile.args, tuple) and tile.args[1] for tile in image.tile)
    return bool(image.info.get("interlace"))


def _stored_upwards(image: ImageFile.ImageFile) -> bool:
    return any(isinstance(tile.args, tuple) and tile.args[-1] == -1 for tile in image.tile)


def _filled_rows(image: Image.Image, from_bottom: bool) -> int:
    """A decoder starts from a picture of zeros, or of a GIF's transparent colour."""
    blank = image.info.get("transparency", 0) if image.format == "GIF" else 0
    used = np.concatenate(
        [(np.asarray(image.crop(box)) != blank).reshape(box[3] - box[1], -1).any(axis=1) for box in strips(image)]
    )
    rows = len(np.trim_zeros(used, "f" if from_bottom else "b"))
    # GIF's decoder writes pixel by pixel, so its last row is only begun.
    return rows - 1 if image.format == "GIF" and 0 < rows < image.height else rows
