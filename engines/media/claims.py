"""What a file says of itself, as a record holds it."""

from typing import Literal

from msgspec import Struct


class Credentials(Struct):
    state: Literal["intact", "untrusted", "tampered", "unreadable", "remote"]
    signer: str | None = None
    generator: str | None = None
    source_types: list[str] = []
    failures: list[str] = []


class Provenance(Struct):
    declares_ai: bool = False
    declarations: list[str] = []
    # Sentences on what falls short of a declaration, and yet keeps the file from being cleared.
    suspicions: list[str] = []
    format: str | None = None
    camera: str | None = None
    software: str | None = None
    taken: str | None = None
    jpeg_quality: int | None = None
    digital_source_type: str | None = None
    generator: str | None = None
    generator_settings: str | None = None
    c2pa: Credentials | None = None
