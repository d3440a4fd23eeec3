"""IPTC's older, binary records, which Photoshop's resources carry."""

import struct
from collections.abc import Iterator

from ganscope.engines.media.metadata.fields import Field, text_or_size

_DATASET, _APPLICATION_RECORD = 0x1C, 2
_LONG_LENGTH = 0x8000
_IPTC_RESOURCE = b"8BIM\x04\x04"
_NAMES = {
    5: "ObjectName",
    15: "Category",
    20: "SupplementalCategories",
    25: "Keywords",
    40: "SpecialInstructions",
    55: "DateCreated",
    60: "TimeCreated",
    62: "DigitalCreationDate",
    63: "DigitalCreationTime",
    65: "OriginatingProgram",
    70: "ProgramVersion",
    80: "Byline",
    85: "BylineTitle",
    90: "City",
    92: "Sublocation",
    95: "ProvinceOrState",
    100: "CountryCode",
    101: "Country",
    103: "TransmissionReference",
    105: "Headline",
    110: "Credit",
    115: "Source",
    116: "CopyrightNotice",
    118: "Contact",
    120: "Caption",
    122: "CaptionWriter",
}


def photoshop_fields(resources: bytes) -> Iterator[Field]:
    _, found, rest = resources.partition(_IPTC_RESOURCE)
    if found and rest:
        # A name, padded to an even length, comes before the resource's length.
        start = (rest[0] + 2) // 2 * 2 + 4
        yield from iptc_fields(rest[start : start + int.from_bytes(rest[start - 4 : start])])


def iptc_fields(block: bytes) -> Iterator[Field]:
    position = 0
    while position + 5 <= len(block) and block[position] == _DATASET:
        record, dataset, length = struct.unpack_from(">BBH", block, position + 1)
        position += 5
        if length >= _LONG_LENGTH:
            digits = min(length - _LONG_LENGTH, 8)
            length, position = int.from_bytes(block[position : position + digits]), position + digits
        name = _NAMES.get(dataset) if record == _APPLICATION_RECORD else None
        yield Field("IPTC", name or f"Dataset {record}:{dataset}", text_or_size(block[position : position + length]))
        position += length
