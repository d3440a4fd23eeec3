"""All of a file's metadata in one list."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, islice
from typing import IO

from ganscope.engines.media.decoding.formats import identify
from ganscope.engines.media.metadata.exif import exif_fields, exif_thumbnail, gps_fields, without_prefix
from ganscope.engines.media.metadata.fields import MOST_FIELDS, Field, Metadata
from ganscope.engines.media.metadata.iptc import iptc_fields, photoshop_fields
from ganscope.engines.media.metadata.places import PLACES, Packet, PacketKind, in_boxes, in_riff, in_samsung_trailer
from ganscope.engines.media.metadata.xmp import xmp_fields

_MOST_PACKETS = 32
_PARSERS: dict[PacketKind, Callable[[bytes], Iterable[Field]]] = {
    "exif": exif_fields,
    "gps": gps_fields,
    "xmp": xmp_fields,
    "iptc": iptc_fields,
    "photoshop": photoshop_fields,
}
# Where two blocks disagree, the camera's own comes first. A record that has no room for all drops the last.
_GROUP_ORDER = {"EXIF": 0, "GPS": 1, "IPTC": 3, "XMP": 4}
_OTHER_GROUPS = 2


def image_metadata(data: bytes) -> Metadata:
    """No pixel is decoded."""
    return _gathered(chain(in_samsung_trailer(data), PLACES[identify(data).name](data)))


def video_metadata(container: str, tags: dict[str, str], file: IO[bytes]) -> Metadata:
    """`tags` are those that FFmpeg read. It leaves XMP alone."""
    places = {"MP4": in_boxes, "AVI": in_riff}
    fields = (Field("Video", name, value) for name, value in tags.items())
    return _gathered(chain(fields, places[container](file) if container in places else ()))


def _gathered(found: Iterable[Field | Packet]) -> Metadata:
    metadata, packets = Metadata(), 0
    for one in islice(found, MOST_FIELDS):
        if isinstance(one, Field):
            metadata.fields.append(one)
            continue
        packets += 1
        if packets > _MOST_PACKETS:
            break
        # A damaged block must not cost a sound picture its verdict, nor the file its other blocks.
        with suppress(Exception):
            _add_packet(metadata, one)
    named = (one for one in metadata.fields if one.value)
    metadata.fields = sorted(named, key=lambda one: _GROUP_ORDER.get(one.group, _OTHER_GROUPS))
    return metadata


def _add_packet(metadata: Metadata, packet: Packet) -> None:
    content = without_prefix(packet.content) if packet.kind == "exif" else packet.content
    metadata.fields.extend(islice(_PARSERS[packet.kind](content), MOST_FIELDS))
    if packet.kind == "exif" and not metadata.exif:
        metadata.exif, metadata.thumbnail = content, exif_thumbnail(content)
