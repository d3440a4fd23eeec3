"""What a file says of itself, as a record holds it."""

from typing import Literal

from msgspec import Struct

CredentialsState = Literal["intact", "untrusted", "tampered", "unreadable", "remote"]


class SignedStep(Struct):
    """One manifest in a chain of Content Credentials."""

    relation: Literal["this file", "earlier version", "component"]
    # Whether its hashes and signature hold, and those of every later step that leads to this file.
    sound: bool
    signer: str | None = None
    generator: str | None = None
    signed: str | None = None
    actions: list[str] = []


class Credentials(Struct):
    state: CredentialsState
    signer: str | None = None
    generator: str | None = None
    source_types: list[str] = []
    failures: list[str] = []
    # Oldest first.
    chain: list[SignedStep] = []
    # Whether they came from a file beside this one, and so do not follow from its bytes alone.
    sidecar: bool = False


class Place(Struct):
    """Degrees north and east, and metres above the sea."""

    latitude: float
    longitude: float
    altitude: float | None = None


class Provenance(Struct):
    declares_ai: bool = False
    # Of a file that declares AI: a model changed or added to a picture, and did not make all of it.
    edited_with_ai: bool = False
    declarations: list[str] = []
    # Sentences on what falls short of a declaration, and yet keeps the file from being cleared.
    suspicions: list[str] = []
    # Sentences on signs of editing. Ordinary handling leaves them too, so they touch no verdict.
    history: list[str] = []
    format: str | None = None
    camera: str | None = None
    lens: str | None = None
    serial_number: str | None = None
    software: str | None = None
    taken: str | None = None
    modified: str | None = None
    place: Place | None = None
    jpeg_quality: int | None = None
    jpeg_subsampling: str | None = None
    double_compressed: bool = False
    thumbnail: Literal["matches", "differs"] | None = None
    codec: str | None = None
    frame_rate: float | None = None
    digital_source_type: str | None = None
    generator: str | None = None
    prompt: str | None = None
    model: str | None = None
    seed: str | None = None
    generator_settings: str | None = None
    c2pa: Credentials | None = None
    # By "group:name". Long values are cut, and past a few kilobytes the rest are only counted.
    tags: dict[str, str] = {}
    tags_left_out: int = 0
