"""What the window and the reports show of a file and its metadata."""

from PIL import Image

from ganscope.engines.media.claims import Place, Provenance, SignedStep
from ganscope.engines.media.declarations.source_types import source_type
from ganscope.engines.media.history.thumbnail import thumbnail_of
from ganscope.engines.media.metadata.gather import image_metadata
from ganscope.engines.media.tags import every_tag
from ganscope.engines.record import Record

_CREDENTIALS = {
    "intact": "Intact, from a trusted signer",
    "untrusted": "Intact, but the signer is not on a trust list",
    "tampered": "Tampered: a hash or signature fails, so the file or its manifest changed after signing",
    "unreadable": "Present, but they cannot be read or checked",
    "remote": "Stored elsewhere, and not fetched",
}
_COMPRESSION = {"none": "None found", "jpeg": "JPEG", "heavy": "Heavy JPEG"}
_THUMBNAIL = {"matches": "Matches the picture", "differs": "Differs from the picture"}


def file_facts(record: Record) -> list[tuple[str, str]]:
    """Only what is known: place, device and dates first, then what it declares, then how it is stored."""
    provenance, credentials = record.provenance, record.provenance.c2pa
    was_read = record.status == "ok" and provenance.format is not None
    term = provenance.digital_source_type
    facts = {
        "Place": provenance.place and _place(provenance.place),
        "Camera": provenance.camera,
        "Lens": provenance.lens,
        "Serial number": provenance.serial_number,
        "Taken": provenance.taken,
        "Modified": provenance.modified,
        "Software": provenance.software,
        "Declares AI": was_read and _declared(provenance),
        "IPTC source type": term and f"{term}: {source_type(term).meaning}",
        "Generator": provenance.generator,
        "Prompt": provenance.prompt,
        "Model": provenance.model,
        "Seed": provenance.seed,
        "Content Credentials": was_read and (_CREDENTIALS[credentials.state] if credentials else "None"),
        "Credentials stored in": credentials and credentials.sidecar and "A file beside this one",
        "Signer": credentials and credentials.signer,
        "Signed with": credentials and credentials.generator,
        "Declared source types": credentials and ", ".join(credentials.source_types),
        "Validation": credentials and ", ".join(credentials.failures),
        "Format": provenance.format,
        "Size": record.width and f"{record.width:,} × {record.height:,} px",
        "Pages or frames": record.pages > 1 and f"{record.pages:,}",
        "Codec": provenance.codec,
        "Frame rate": provenance.frame_rate and f"{provenance.frame_rate:g} a second",
        "JPEG quality": provenance.jpeg_quality and f"About {provenance.jpeg_quality}",
        "JPEG subsampling": provenance.jpeg_subsampling,
        "Compression in the pixels": record.quality and _COMPRESSION[record.quality.compression],
        "Embedded thumbnail": provenance.thumbnail and _THUMBNAIL[provenance.thumbnail],
        "Path": record.path,
        "SHA-256": record.sha256,
        "Generator settings": provenance.generator_settings,
    }
    return [(name, str(value)) for name, value in facts.items() if value]


def history(record: Record) -> list[str]:
    """Signs of editing. Ordinary handling leaves them too."""
    return record.provenance.history


def signing_chain(record: Record) -> list[tuple[str, str]]:
    """A title and a detail for each manifest, oldest first."""
    credentials = record.provenance.c2pa
    return [_signed_step(step) for step in credentials.chain] if credentials else []


def fact_columns(record: Record) -> dict[str, str | float | bool | None]:
    provenance, credentials, place = record.provenance, record.provenance.c2pa, record.provenance.place
    return {
        "declares_ai": provenance.declares_ai,
        "edited_with_ai": provenance.edited_with_ai,
        "generator": provenance.generator,
        "prompt": provenance.prompt,
        "generator_model": provenance.model,
        "seed": provenance.seed,
        "credentials": credentials.state if credentials else None,
        "signer": credentials.signer if credentials else None,
        "format": provenance.format,
        "camera": provenance.camera,
        "lens": provenance.lens,
        "serial_number": provenance.serial_number,
        "file_software": provenance.software,
        "taken": provenance.taken,
        "modified": provenance.modified,
        "latitude": place.latitude if place else None,
        "longitude": place.longitude if place else None,
        "jpeg_quality": provenance.jpeg_quality,
        "jpeg_subsampling": provenance.jpeg_subsampling,
        "double_compressed": provenance.double_compressed,
        "thumbnail": provenance.thumbnail,
        "codec": provenance.codec,
        "frame_rate": provenance.frame_rate,
        "history": " ".join(provenance.history),
        "metadata": "; ".join(f"{name}={value}" for name, value in provenance.tags.items()),
    }


def tag_rows(record: Record, data: bytes | None = None) -> list[tuple[str, str, str]]:
    """Group, name and value. From a still picture's bytes every tag comes whole, and else those that the record holds."""
    if data is not None:
        return list(every_tag(data))
    rows = []
    for key, value in record.provenance.tags.items():
        group, _, name = key.partition(":")
        rows.append((group, name, value))
    if left_out := record.provenance.tags_left_out:
        rows.append(("Record", "Tags left out", f"{left_out:,}, which only the file itself holds"))
    return rows


def embedded_thumbnail(data: bytes) -> Image.Image | None:
    return thumbnail_of(image_metadata(data))


def _place(place: Place) -> str:
    north, east = "S" if place.latitude < 0 else "N", "W" if place.longitude < 0 else "E"
    height = "" if place.altitude is None else f", {place.altitude:,.0f} m"
    return f"{abs(place.latitude):.6f}° {north}, {abs(place.longitude):.6f}° {east}{height}"


def _declared(provenance: Provenance) -> str:
    if not provenance.declares_ai:
        return " ".join(["No.", *provenance.suspicions]) if provenance.suspicions else "No"
    return " ".join(["Edited with AI." if provenance.edited_with_ai else "Made with AI.", *provenance.declarations])


def _signed_step(step: SignedStep) -> tuple[str, str]:
    title = f"{step.relation.capitalize()}, signed by {step.signer or 'an unnamed signer'}"
    parts = [
        step.generator and f"Written by {step.generator}.",
        step.signed and f"Signed on {step.signed}.",
        step.actions and f"Actions: {', '.join(step.actions)}.",
        not step.sound and "It does not hold for this picture, and proves nothing.",
    ]
    return title, " ".join(str(part) for part in parts if part)
