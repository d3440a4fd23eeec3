"""Every tag of a file for showing, and as many as a record has room for."""

from ganscope.engines.media.decoding.formats import identify
from ganscope.engines.media.history.jpeg import coding_of
from ganscope.engines.media.metadata.exif import maker_note_fields
from ganscope.engines.media.metadata.fields import Field, storable
from ganscope.engines.media.metadata.gather import image_metadata

# A case of 100,000 files holds a record of each.
_RECORD_CHARACTERS, _RECORD_VALUE = 3000, 200
_SHOWN_VALUE = 100_000


def every_tag(data: bytes) -> list[Field]:
    metadata = image_metadata(data)
    coding = coding_of(data) if identify(data).name == "JPEG" else None
    maker_note = maker_note_fields(metadata.exif) if metadata.exif and metadata.first("MakerNote") else []
    return _merged([*metadata.fields, *(coding.fields() if coding else []), *maker_note], _SHOWN_VALUE)


def recorded_tags(fields: list[Field]) -> tuple[dict[str, str], int]:
    """And the number of those that were left out."""
    merged, room, kept = _merged(fields, _RECORD_VALUE), _RECORD_CHARACTERS, {}
    for group, name, value in merged:
        key = f"{group}:{name}"
        if len(key) + len(value) <= room:
            kept[key] = value
            room -= len(key) + len(value)
    return kept, len(merged) - len(kept)


def _merged(fields: list[Field], longest: int) -> list[Field]:
    """A list, such as of keywords, becomes one value."""
    lists: dict[tuple[str, str], dict[str, None]] = {}
    for group, name, value in fields:
        lists.setdefault((group, name), {})[value[: longest + 1]] = None
    return [
        Field(group, storable(name, _RECORD_VALUE), storable("; ".join(values), longest))
        for (group, name), values in lists.items()
    ]
