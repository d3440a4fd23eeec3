"""A file's metadata as named texts, whichever container held them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

# A file's metadata is read up to this size, unpacked, and this number of fields.
MOST_BYTES = 32 << 20
MOST_FIELDS = 20_000
# ComfyUI puts "prompt:" or "Workflow: " before its JSON where a container has no names for fields.
_JSON_START = re.compile(r"\s*(?:\w{1,20}:?\s*)?(?=\{)")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_NESTING = 2
JsonObject = dict[str, Any]


class Field(NamedTuple):
    group: str
    name: str
    value: str


@dataclass
class Metadata:
    fields: list[Field] = field(default_factory=list)
    # The JPEG inside EXIF.
    thumbnail: bytes | None = None
    # Kept for its maker note, whose offsets count from the block's start.
    exif: bytes | None = None

    def values(self, *names: str) -> list[str]:
        """In the order of the names, whose case does not matter."""
        return [value for name in names for value in self._by_name.get(name.lower(), [])]

    def first(self, *names: str) -> str | None:
        return next(iter(self.values(*names)), None)

    @cached_property
    def own(self) -> list[Field]:
        """Without XMP's pantry, which holds the metadata of pictures that were placed in this one."""
        return [one for one in self.fields if not one.name.startswith("Pantry/")]

    @cached_property
    def objects(self) -> list[tuple[Field, JsonObject]]:
        """Every JSON object in a field, and those nested in it or quoted by it."""
        return [(one, found) for one in self.own for found in _json_objects(one.value, _MOST_NESTING)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for one in self.fields:
            named.setdefault(one.name.lower(), []).append(one.value)
        return named


def decode_text(raw: bytes) -> str:
    """Writers ignore what standards say of encodings and byte orders, so the bytes themselves must tell."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        return raw.decode("utf-16", "replace").strip("\0 ")
    try:
        return raw.decode().strip("\0 ")
    except UnicodeDecodeError as error:
        # A text that was cut to length can end in half a character.
        cut = error.start > 0 and error.reason == "unexpected end of data" and not raw[: error.start].isascii()
        return (raw.decode(errors="ignore") if cut else raw.decode("latin-1")).strip("\0 ")


def decode_utf16(raw: bytes) -> str:
    """Latin letters, of which settings are made, have their zero byte first in the big-endian order."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")) or (b"\0" not in raw.rstrip(b"\0") and raw.isascii()):
        return decode_text(raw)
    order = "utf-16-be" if raw[::2].count(0) >= raw[1::2].count(0) else "utf-16-le"
    return raw.decode(order, "replace").strip("\0 ")


def storable(text: str, longest: int) -> str:
    """Cut to length, and without the halves of characters that JSON can spell and UTF-8 cannot."""
    cut = text if len(text) <= longest else text[: longest - 1] + "…"
    return cut.encode(errors="replace").decode()


def text_or_size(raw: bytes) -> str:
    text = decode_text(raw)
    if not _BINARY.search(text[:4096]) and (text or not raw):
        return text
    return " ".join(map(str, raw)) if len(raw) <= 8 else f"({len(raw):,} bytes)"


def _json_objects(value: object, nesting: int) -> Iterator[JsonObject]:
    if isinstance(value, str) and (start := _JSON_START.match(value)):
        try:
            value = json.JSONDecoder(strict=False).raw_decode(value, start.end())[0]
        except (ValueError, RecursionError):
            return
    if isinstance(value, dict):
        yield value
        for inner in value.values() if nesting else ():
            yield from _json_objects(inner, nesting - 1)
