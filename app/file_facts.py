"""What the window and the reports show of a file and its metadata."""

from ganscope.engines.record import Record

_CREDENTIALS = {
    "intact": "Intact, from a trusted signer",
    "untrusted": "Intact, but the signer is not on a trust list",
    "tampered": "Tampered: the file or its manifest changed after signing",
    "unreadable": "Present but unreadable",
    "remote": "Stored elsewhere, and not fetched",
}


def file_facts(record: Record) -> list[tuple[str, str]]:
    provenance, credentials = record.provenance, record.provenance.c2pa
    compression = {"none": "None found", "jpeg": "JPEG", "heavy": "Heavy JPEG"}
    facts = {
        "Path": record.path,
        "SHA-256": record.sha256,
        "Format": provenance.format,
        "Size": record.width and f"{record.width:,} × {record.height:,} px",
        "Pages or frames": record.pages > 1 and f"{record.pages}, of which the first was analysed",
        "JPEG quality": provenance.jpeg_quality and f"About {provenance.jpeg_quality}",
        "Compression in the pixels": record.quality and compression[record.quality.compression],
        "Camera": provenance.camera,
        "Software": provenance.software,
        "Taken": provenance.taken,
        "Declares AI": record.status == "ok" and (" ".join(provenance.declarations) or "No"),
        "IPTC source type": provenance.digital_source_type,
        "Generator": provenance.generator,
        "Generator settings": provenance.generator_settings,
        "Content Credentials": record.status == "ok" and (_CREDENTIALS[credentials.state] if credentials else "None"),
        "Signer": credentials and credentials.signer,
        "Signed with": credentials and credentials.generator,
        "Declared source types": credentials and ", ".join(credentials.source_types),
        "Validation": credentials and ", ".join(credentials.failures),
    }
    return [(name, str(value)) for name, value in facts.items() if value]
