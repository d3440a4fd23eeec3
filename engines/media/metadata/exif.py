"""EXIF, and the tags of a TIFF or raw file, parsed by Pillow."""

import io
import logging
import struct
from collections.abc import Iterator
from itertools import islice
from numbers import Real

from PIL import ExifTags

from ganscope.engines.media.blocks import Tags, tiff_directories, tiff_directory
from ganscope.engines.media.metadata.fields import Field, decode_text, decode_utf16, text_or_size
from ganscope.engines.media.metadata.iptc import iptc_fields, photoshop_fields
from ganscope.engines.media.metadata.xmp import xmp_fields

_Tag = ExifTags.Base
_WINDOWS_TEXTS = range(_Tag.XPTitle, _Tag.XPSubject + 1)
# Where things lie in the file, which says nothing of the picture.
_POINTERS = {
    *(_Tag.ExifOffset, _Tag.GPSInfo, _Tag.ExifInteroperabilityOffset, _Tag.SubIFDs),
    *(_Tag.StripOffsets, _Tag.StripByteCounts, _Tag.TileOffsets, _Tag.TileByteCounts),
}
_MOST_NUMBERS = 64

# It would print each oddity of a file to the terminal.
logging.getLogger("exifread").addHandler(logging.NullHandler())


def without_prefix(block: bytes) -> bytes:
    """Containers put a name or an offset before the TIFF header, and writers put one where none belongs."""
    starts = [start for header in (b"II*\0", b"MM\0*") if (start := block.find(header, 0, 32)) >= 0]
    return block[min(starts, default=0) :]


def exif_fields(block: bytes) -> Iterator[Field]:
    first = next(tiff_directories(block), {})
    yield from _directory_fields("EXIF", first, block)
    for group, pointer in (("EXIF", _Tag.ExifOffset), ("GPS", _Tag.GPSInfo)):
        if isinstance(offset := first.get(pointer), int):
            yield from _directory_fields(group, tiff_directory(block, offset, pointer)[0], block)


def gps_fields(block: bytes) -> Iterator[Field]:
    """Of a block that holds nothing else."""
    return _directory_fields("GPS", next(tiff_directories(block), {}), block)


def exif_thumbnail(block: bytes) -> bytes | None:
    for tags in islice(tiff_directories(block), 1, 2):
        start, length = tags.get(_Tag.JpegIFOffset), tags.get(_Tag.JpegIFByteCount)
        if isinstance(start, int) and isinstance(length, int):
            return block[start : start + length] or None
    return None


def maker_note_fields(block: bytes) -> list[Field]:
    """A camera maker's own tags. They take too long to parse in a scan."""
    import exifread

    try:
        tags = exifread.process_file(io.BytesIO(block), extract_thumbnail=False)
        return [
            Field("Maker note", name.removeprefix("MakerNote "), str(tag))
            for name, tag in tags.items()
            if name.startswith("MakerNote ")
        ]
    except Exception:  # It raises nearly every built-in type on a damaged note, which then stays a number of bytes.
        return []


def _directory_fields(group: str, tags: Tags, block: bytes) -> Iterator[Field]:
    names = ExifTags.GPSTAGS if group == "GPS" else ExifTags.TAGS
    for tag in sorted(tags.keys() - _POINTERS):
        value = _unwrapped(tags[tag])
        if tag == _Tag.XMLPacket and isinstance(value, bytes):
            yield from xmp_fields(value)
        elif tag == _Tag.ImageResources and isinstance(value, bytes):
            yield from photoshop_fields(value)
        elif tag == _Tag.IPTCNAA:
            yield from iptc_fields(value if isinstance(value, bytes) else _longs_as_bytes(value, block))
        else:
            yield Field(group, names.get(tag, f"Tag 0x{tag:04X}"), _text(tag, value))


def _unwrapped(value: object) -> object:
    """Pillow wraps the values of tags that it does not know, and takes all text for Latin-1."""
    if isinstance(value, tuple) and len(value) == 1:
        value = value[0]
    return value.encode("latin-1", "replace") if isinstance(value, str) else value


def _longs_as_bytes(value: object, block: bytes) -> bytes:
    """Photoshop gives its IPTC block the type of 32-bit numbers."""
    try:
        order = "<" if block.startswith(b"II") else ">"
        return struct.pack(f"{order}{len(value)}I", *value) if isinstance(value, tuple) else b""
    except struct.error:
        return b""


def _text(tag: int, value: object) -> str:
    if isinstance(value, tuple):
        if len(value) > _MOST_NUMBERS:
            return f"({len(value):,} numbers)"
        return ", ".join(_text(tag, part) for part in value)
    if not isinstance(value, bytes):
        return f"{float(value):.10g}" if isinstance(value, Real) and not isinstance(value, int) else str(value)
    if tag in _WINDOWS_TEXTS:
        return value.decode("utf-16-le", "replace").strip("\0 ")
    # A comment starts with 8 bytes that name its encoding.
    if value.startswith(b"UNICODE\0"):
        return decode_utf16(value[8:])
    if value.startswith((b"ASCII\0\0\0", bytes(8))) and tag in (_Tag.UserComment, ExifTags.GPS.GPSProcessingMethod):
        return decode_text(value[8:])
    # Cameras leave rubbish after the zero that ends a name.
    if tag in (_Tag.Make, _Tag.Model, _Tag.Software):
        return decode_text(value.partition(b"\0")[0])
    return text_or_size(value)
