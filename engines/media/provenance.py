"""What a file says of itself. Anyone can write or strip this, so none of it touches the score."""

import io
from collections.abc import Iterable
from typing import IO

from msgspec.structs import replace

from ganscope.engines.media.blocks import boxes, riff_chunks
from ganscope.engines.media.claims import Credentials, Provenance
from ganscope.engines.media.declarations.rules import statements_hidden, statements_in
from ganscope.engines.media.declarations.standards import own_source_term
from ganscope.engines.media.declarations.statement import Statement
from ganscope.engines.media.declarations.watermark import invisible_watermark
from ganscope.engines.media.decode import Decoded
from ganscope.engines.media.decoding.formats import RAW
from ganscope.engines.media.history import origin
from ganscope.engines.media.history.contradictions import contradictions
from ganscope.engines.media.history.jpeg import coding_of, double_compressed
from ganscope.engines.media.history.thumbnail import thumbnail_differs, thumbnail_of
from ganscope.engines.media.metadata.fields import Field, Metadata, storable
from ganscope.engines.media.metadata.gather import image_metadata, video_metadata
from ganscope.engines.media.sidecar import Sidecar, read_sidecar
from ganscope.engines.media.tags import recorded_tags

__all__ = ["Sidecar", "image_provenance", "read_sidecar", "video_provenance"]

_LONGEST_SETTINGS, _LONGEST_PROMPT, _LONGEST_NAME = 2000, 1000, 200
_CREDENTIALS_UUID = bytes.fromhex("d8fec3d61b0e483c92975828877ec481")
_THUMBNAIL_DIFFERS = "Its embedded thumbnail differs from the picture, which may have been changed after it was taken."
_SAVED_TWICE = "It shows signs of double compression: it was a JPEG before it was last saved."
_LOOSE_SIGNATURE = "Its Content Credentials leave a part of the file unsigned, so a change there would not show."


def image_provenance(decoded: Decoded, data: bytes, sidecar: Sidecar | None = None) -> Provenance:
    metadata, image = image_metadata(data), decoded.picture.image
    # The search costs far less than the validator.
    credentials, signed = _credentials(io.BytesIO(data), b"jumdc2pa" in data, metadata, sidecar)
    hidden = statements_hidden(decoded.hidden_text) if decoded.hidden_text is not None else []
    statements = [*statements_in(metadata), *hidden, *signed, *invisible_watermark(image)]
    # A damaged picture has lost rows, and a raw one is not the size or the tone of the camera's own rendering.
    comparable = not decoded.gaps and decoded.format != RAW
    thumbnail = thumbnail_of(metadata) if comparable else None
    differs = thumbnail is not None and thumbnail_differs(thumbnail, image)
    coding = coding_of(data) if decoded.format in ("JPEG", "MPO") else None
    twice = coding is not None and double_compressed(image, decoded.orientation, coding)
    history = [sentence for sentence, found in ((_THUMBNAIL_DIFFERS, differs), (_SAVED_TWICE, twice)) if found]
    history += contradictions(metadata, image.size if comparable else None)
    return replace(
        _described(decoded.format, metadata, statements, credentials, history, coding.fields() if coding else []),
        jpeg_quality=coding.quality if coding else None,
        jpeg_subsampling=coding.subsampling if coding else None,
        double_compressed=twice,
        thumbnail=None if thumbnail is None else "differs" if differs else "matches",
    )


def video_provenance(
    container: str,
    tags: dict[str, str],
    file: IO[bytes],
    sidecar: Sidecar | None = None,
    codec: str | None = None,
    frame_rate: float | None = None,
) -> Provenance:
    metadata = video_metadata(container, tags, file)
    credentials, signed = _credentials(file, _embeds_credentials(container, file), metadata, sidecar)
    statements, history = [*statements_in(metadata), *signed], list(contradictions(metadata, None))
    described = _described(_true_container(container, file), metadata, statements, credentials, history, [])
    return replace(described, codec=codec, frame_rate=round(frame_rate, 3) if frame_rate else None)


def _described(
    format: str,
    metadata: Metadata,
    statements: list[Statement],
    credentials: Credentials | None,
    history: list[str],
    more_tags: list[Field],
) -> Provenance:
    declared = [one for one in statements if one.extent != "suspected"]
    extents = {one.extent for one in declared}
    tags, left_out = recorded_tags([*metadata.fields, *more_tags])
    if credentials and credentials.state == "untrusted" and "assertion.dataHash.mismatch" in credentials.failures:
        history = [*history, _LOOSE_SIGNATURE]
    return Provenance(
        declares_ai=bool(declared),
        edited_with_ai="edited" in extents and "generated" not in extents,
        declarations=_sentences(one.sentence for one in declared),
        # Beside a declaration they would add nothing.
        suspicions=[] if declared else _sentences(one.sentence for one in statements),
        history=_sentences(history),
        format=format,
        camera=_first([origin.camera_of(metadata)]),
        lens=_first([origin.lens_of(metadata)]),
        serial_number=_first([origin.serial_number_of(metadata)]),
        software=_first([origin.software_of(metadata)]),
        taken=_first(metadata.values(*origin.TAKEN)),
        modified=_first(metadata.values(*origin.MODIFIED)),
        place=origin.place_of(metadata),
        digital_source_type=_first([own_source_term(metadata)]),
        generator=_first(one.tool for one in declared),
        prompt=_first((one.prompt for one in declared), _LONGEST_PROMPT),
        model=_first(one.model for one in declared),
        seed=_first(one.seed for one in declared),
        generator_settings=_first((one.settings for one in declared), _LONGEST_SETTINGS),
        c2pa=credentials,
        tags=tags,
        tags_left_out=left_out,
    )


def _first(texts: Iterable[str | None], longest: int = _LONGEST_NAME) -> str | None:
    return next((storable(text.strip(), longest) for text in texts if text and text.strip()), None)


def _sentences(sentences: Iterable[str]) -> list[str]:
    return [storable(sentence, _LONGEST_PROMPT) for sentence in dict.fromkeys(sentences)]


def _credentials(
    file: IO[bytes], embedded: bool, metadata: Metadata, sidecar: Sidecar | None
) -> tuple[Credentials | None, list[Statement]]:
    if not (embedded or sidecar or metadata.first("provenance")):
        return None, []
    from ganscope.engines.media.declarations.credentials import read_credentials  # Few files need its large library.

    own, statements = read_credentials(file)
    if sidecar and (own is None or own.state == "remote"):
        beside, its_statements = read_credentials(file, sidecar.content)
        if beside and (beside.state in ("intact", "untrusted") or sidecar.has_one_owner):
            return replace(beside, sidecar=True), its_statements
    return own, statements


def _embeds_credentials(container: str, file: IO[bytes]) -> bool:
    if container == "AVI":
        return any(chunk.kind == b"C2PA" for chunk in riff_chunks(file))
    return container == "MP4" and any(box.read(file, 16) == _CREDENTIALS_UUID for box in boxes(file))


def _true_container(container: str, file: IO[bytes]) -> str:
    """FFmpeg reads each of these families with one demuxer."""
    file.seek(0)
    head = file.read(64)
    if container == "Matroska":
        return "WebM" if b"webm" in head else container
    if container == "MP4" and (head[4:8] != b"ftyp" or head[8:12] == b"qt  "):
        return "MOV"
    return "3GP" if container == "MP4" and head[8:10] == b"3g" else container
