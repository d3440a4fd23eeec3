"""What a file says of itself. Anyone can write or strip this, so none of it touches the score."""

import io
from typing import IO

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from PIL import ExifTags, Image

from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.decode import Decoded
from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.generator_metadata import find_generator

# IPTC's `algorithmicMedia` is not here: it covers fractals and test cards, which no trained model made.
_AI_SOURCE_TYPES = {
    "trainedAlgorithmicMedia": "made by a trained model",
    "compositeWithTrainedAlgorithmicMedia": "partly made by a trained model",
}
_SOURCE_TYPE = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}DigitalSourceType"
_MOST_CHARACTERS = 2000
_Tag = ExifTags.Base


def image_provenance(decoded: Decoded, data: bytes) -> Provenance:
    try:
        exif = Image.Exif()
        exif.load(data if decoded.format == "TIFF" else decoded.info.get("exif", b""))
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    except Exception:  # Damaged EXIF must not cost a sound picture its verdict.
        tags = {}
    texts = {str(key): value for key, value in decoded.info.items() if isinstance(value, str)}
    texts |= {
        _Tag(tag).name: _text(tags[tag])
        for tag in (_Tag.Make, _Tag.Model, _Tag.Software, _Tag.UserComment, _Tag.DateTimeOriginal)
        if tag in tags
    }
    xmp = decoded.info.get("xmp") or b""
    provenance = _from_texts(decoded.format, texts)
    if decoded.format in ("JPEG", "MPO") and (tables := JpegReader(data).tables):
        provenance.jpeg_quality = _jpeg_quality(tables[min(tables)])
    provenance.digital_source_type = _digital_source_type(xmp) if xmp else None
    if how := _AI_SOURCE_TYPES.get(provenance.digital_source_type or ""):
        _declare(provenance, f"Its IPTC metadata declares it {how}.")
    # The search costs far less than the validator, which every manifest's label and every link to one would need.
    if b"jumdc2pa" in data or b"provenance" in (xmp if isinstance(xmp, bytes) else b""):
        _add_credentials(provenance, io.BytesIO(data))
    return provenance


def video_provenance(container: str, metadata: dict[str, str], file: IO[bytes]) -> Provenance:
    names = {"encoder": "Software", "creation_time": "DateTimeOriginal", "com.apple.quicktime.model": "Model"}
    provenance = _from_texts(container, {names.get(key.lower(), key): value for key, value in metadata.items()})
    if container == "MP4":
        _add_credentials(provenance, file)
    return provenance


def _from_texts(format: str, texts: dict[str, str]) -> Provenance:
    def clean(text: str | None) -> str | None:
        return (text or "")[:_MOST_CHARACTERS].encode(errors="replace").decode().strip() or None

    make, model = texts.get("Make", ""), texts.get("Model", "")
    provenance = Provenance(
        format=format, software=clean(texts.get("Software")), taken=clean(texts.get("DateTimeOriginal"))
    )
    if generator := find_generator(texts):
        provenance.generator, provenance.generator_settings = generator[0], clean(generator[1])
        _declare(provenance, f"It carries the generation settings of {generator[0]}.")
    else:
        provenance.camera = clean(model if model.startswith(make) else f"{make} {model}")
    return provenance


def _add_credentials(provenance: Provenance, file: IO[bytes]) -> None:
    from ganscope.engines.media.credentials import read_credentials  # Few files need the validator's large library.

    credentials = provenance.c2pa = read_credentials(file)
    # A manifest that fails its hashes may have been moved here from another picture.
    if credentials and credentials.state != "tampered":
        kinds = [kind for kind in _AI_SOURCE_TYPES if kind in credentials.source_types]
        if kinds:
            _declare(provenance, f"Its Content Credentials declare it {_AI_SOURCE_TYPES[kinds[-1]]}.")


def _declare(provenance: Provenance, sentence: str) -> None:
    provenance.declares_ai = True
    provenance.declarations.append(sentence)


def _text(value: object) -> str:
    if not isinstance(value, bytes):
        return str(value).strip("\0 ")
    # EXIF's UserComment starts with 8 bytes that name its encoding. Generators write big-endian UTF-16.
    return value[8:].decode("utf-16-be" if value.startswith(b"UNICODE") else "utf-8", "replace").strip("\0 ")


def _digital_source_type(xmp: bytes | str) -> str | None:
    try:
        root = ElementTree.fromstring(xmp.rstrip(b"\0") if isinstance(xmp, bytes) else xmp)
    except (ElementTree.ParseError, DefusedXmlException, LookupError, ValueError):
        return None
    for element in root.iter():
        values = (
            [*element.attrib.values(), *element.itertext()]
            if element.tag == _SOURCE_TYPE
            else [element.get(_SOURCE_TYPE, "")]
        )
        if value := "".join(values).strip():
            return value.rpartition("/")[2][:100]
    return None


def _standard_tables() -> np.ndarray:
    """libjpeg's luminance table at each quality from 1 to 100."""
    buffer = io.BytesIO()
    Image.new("L", (8, 8)).save(buffer, "JPEG", quality=50)
    base = np.array(Image.open(buffer).quantization[0])  # type: ignore[attr-defined]
    quality = np.arange(1, 101)[:, None]
    return ((base * np.where(quality < 50, 5000 // quality, 200 - 2 * quality) + 50) // 100).clip(1, 255)


_TABLES = _standard_tables()


def _jpeg_quality(table: list[int]) -> int:
    return int(np.abs(_TABLES - table).sum(axis=1).argmin()) + 1
