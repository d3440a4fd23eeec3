"""Where each container keeps its metadata.

Only a file's own places are read. A search of all its bytes would also find the XMP of a picture that it merely
carries, such as an ingredient's thumbnail, and accuse the wrong one.
"""

import io
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, Literal, NamedTuple

from ganscope.engines.media.blocks import Box, boxes, jpeg_segments, png_chunks, riff_chunks
from ganscope.engines.media.decoding.formats import RAW
from ganscope.engines.media.decoding.pillow import open_header
from ganscope.engines.media.metadata.fields import MOST_BYTES, Field, decode_text, text_or_size

_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_EXIF_UUID = b"JpgTiffExif->JP2"
_JPEG_XMP, _JPEG_MORE_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_JPEG_COMMENT, _JPEG_APPLICATION = 0xFE, range(0xE0, 0xF0)
_MOST_TRAILER_BLOCKS, _LONGEST_TRAILER_BLOCK = 64, 1 << 18
_MOST_FROM_BROTLI = 4 << 20

PacketKind = Literal["exif", "gps", "xmp", "iptc", "photoshop"]
_RAW_PROFILES: dict[str, PacketKind] = {
    "raw profile type exif": "exif",
    "raw profile type app1": "exif",
    "raw profile type xmp": "xmp",
    "raw profile type iptc": "iptc",
    "raw profile type 8bim": "photoshop",
}
_RIFF_PACKETS: dict[bytes, PacketKind] = {b"EXIF": "exif", b"XMP ": "xmp", b"_PMX": "xmp"}
_BOX_PACKETS: dict[bytes, PacketKind] = {
    **dict.fromkeys((_XMP_UUID, b"XMP_", b"xml "), "xmp"),
    **dict.fromkeys((_EXIF_UUID, b"Exif", b"CMT1", b"CMT2"), "exif"),
    b"CMT4": "gps",
}


class Packet(NamedTuple):
    """A block of metadata in a format of its own."""

    kind: PacketKind
    content: bytes


Found = Iterator[Field | Packet]


def _in_jpeg(data: bytes) -> Found:
    exif: list[list[bytes]] = []
    more_xmp, photoshop = [], []
    for marker, body, _ in jpeg_segments(data):
        if marker == _JPEG_COMMENT:
            yield Field("JPEG", "Comment", decode_text(body))
        elif marker not in _JPEG_APPLICATION:
            continue
        elif body.startswith(b"Exif\0"):
            # A block of over 64 kB goes on in further segments, but an editor may also have added a second block.
            if not exif or body.startswith((b"II*\0", b"MM\0*"), 6):
                exif.append([])
            exif[-1].append(body[6:])
        elif body.startswith(_JPEG_XMP):
            yield Packet("xmp", body[len(_JPEG_XMP) :])
        elif body.startswith(_JPEG_MORE_XMP):
            # After the whole packet's hash and length comes this piece's offset, by which the pieces then sort.
            more_xmp.append(body[len(_JPEG_MORE_XMP) + 36 :])
        elif body.startswith(b"Photoshop 3.0\0"):
            photoshop.append(body[14:])
        else:
            yield Field("JPEG", f"APP{marker - _JPEG_APPLICATION.start}", _described(body))
    yield from (Packet("exif", b"".join(pieces)) for pieces in exif)
    yield Packet("xmp", b"".join(piece[4:] for piece in sorted(more_xmp)))
    yield Packet("photoshop", b"".join(photoshop))


def _described(segment: bytes) -> str:
    if (label := segment.find(b"AIGC{", 0, 32)) >= 0:
        return decode_text(segment[label:])
    if segment.startswith(b"{"):
        return decode_text(segment)
    name = re.match(rb"[ -~]{0,40}", segment)
    return f"{name[0].decode() if name else ''} ({len(segment):,} bytes)".strip()


def _in_png(data: bytes) -> Found:
    room = MOST_BYTES
    for kind, body, _ in png_chunks(data):
        if kind == b"eXIf":
            yield Packet("exif", bytes(body))
        elif kind == b"tIME" and len(body) == 7:
            yield Field("PNG", "ModifyDate", "{:04}:{:02}:{:02} {:02}:{:02}:{:02}".format(*struct.unpack(">H5B", body)))
        # ComfyUI has a chunk of its own for an animation.
        elif kind in (b"tEXt", b"zTXt", b"iTXt", b"comf") and room > 0:
            key, _, rest = bytes(body[:room]).partition(b"\0")
            content = _png_text(kind, rest, room)
            room -= len(content)
            yield _named_by_key(decode_text(key[:80]), content)


def _png_text(kind: bytes, rest: bytes, room: int) -> bytes:
    compressed, content = kind == b"zTXt", rest
    if kind == b"zTXt":
        content = rest[1:]
    elif kind == b"iTXt":
        # A flag and a method, then a language and a translated key.
        compressed, content = rest.startswith(b"\1"), rest[2:].split(b"\0", 2)[-1]
    try:
        return zlib.decompressobj().decompress(content, room) if compressed else content
    except zlib.error:
        return b""


def _named_by_key(key: str, content: bytes) -> Field | Packet:
    if key == "XML:com.adobe.xmp":
        return Packet("xmp", content)
    # ImageMagick writes a name and a length on lines of their own, and then hexadecimal digits.
    if kind := _RAW_PROFILES.get(key.lower()):
        with suppress(ValueError):
            block = bytes.fromhex(content.split(b"\n", 3)[-1].decode())
            return Packet("photoshop" if block.startswith((b"8BIM", b"Photoshop")) else kind, block)
    return Field("PNG", key, decode_text(content))


def _in_gif(data: bytes) -> Found:
    _, found, rest = data.partition(b"\x21\xff\x0bXMP DataXMP")
    if found:
        yield Packet("xmp", rest[:MOST_BYTES].partition(b"\x01\xff\xfe")[0])
    yield from _through_pillow("GIF", data)


def _through_pillow(format: str, data: bytes) -> Found:
    info = open_header(format, data).info
    yield Packet("exif", info.get("exif") or b"")
    yield Packet("xmp", info.get("xmp") or b"")
    if comment := info.get("comment"):
        yield Field(format, "Comment", decode_text(comment))


def _in_raw(data: bytes) -> Found:
    if data[4:8] == b"ftyp":
        yield from in_boxes(io.BytesIO(data))
    elif data.startswith(b"FUJIFILM"):
        start, length = int.from_bytes(data[84:88]), int.from_bytes(data[88:92])
        yield from _in_jpeg(data[start : start + length])
    else:
        yield Packet("exif", data)


def in_riff(file: IO[bytes]) -> Found:
    for chunk in riff_chunks(file):
        if kind := _RIFF_PACKETS.get(chunk.kind):
            yield Packet(kind, chunk.read(file, MOST_BYTES))


def in_boxes(file: IO[bytes], within: Box | None = None, depth: int = 0) -> Found:
    for box in boxes(file, within):
        kind = box.kind
        if kind == b"uuid":
            kind, box = box.read(file, 16), box._replace(start=min(box.start + 16, box.end))
        if packet := _BOX_PACKETS.get(kind):
            yield Packet(packet, box.read(file, MOST_BYTES))
        elif kind in (b"moov", b"udta", _CANON_UUID) and depth < 2:
            yield from in_boxes(file, box, depth + 1)
        elif kind == b"brob":
            yield from _in_brotli_box(box.read(file, MOST_BYTES))


def _in_brotli_box(content: bytes) -> Found:
    """JPEG XL may compress any box of metadata."""
    import imagecodecs

    if packet := _BOX_PACKETS.get(content[:4]):
        try:
            unpacked = bytes(imagecodecs.brotli_decode(content[4:], out=_MOST_FROM_BROTLI))
        except imagecodecs.BrotliError:
            unpacked = b""
        yield Packet(packet, unpacked)


def in_samsung_trailer(data: bytes) -> Found:
    """Samsung's phones append named blocks to a file of any format, and then a directory of them."""
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    if not data.endswith(b"SEFT") or start < 0 or not data.startswith(b"SEFH", start):
        return
    entries = data[start + 12 : -8][: 12 * _MOST_TRAILER_BLOCKS]
    for back, length in struct.iter_unpack("<4xII", entries[: len(entries) // 12 * 12]):
        block_start = max(start - back, 0)
        block = data[block_start : block_start + min(length, _LONGEST_TRAILER_BLOCK)]
        name_end = 8 + min(int.from_bytes(block[4:8], "little"), 80)
        value = text_or_size(block[name_end:]) if length <= _LONGEST_TRAILER_BLOCK else f"({length:,} bytes)"
        yield Field("Samsung", decode_text(block[8:name_end]), value)


PLACES: dict[str, Callable[[bytes], Found]] = {
    "JPEG": _in_jpeg,
    "PNG": _in_png,
    "GIF": _in_gif,
    "WEBP": lambda data: in_riff(io.BytesIO(data)),
    "AVIF": lambda data: _through_pillow("AVIF", data),
    "HEIF": lambda data: _through_pillow("HEIF", data),
    "JPEG2000": lambda data: chain(in_boxes(io.BytesIO(data)), _through_pillow("JPEG2000", data)),
    "JPEG XL": lambda data: in_boxes(io.BytesIO(data)),
    "TIFF": lambda data: iter([Packet("exif", data)]),
    RAW: _in_raw,
    "BMP": lambda data: iter(()),
}
