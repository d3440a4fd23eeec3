"""A record for a container and for each item in it, before any is judged."""

import io
from typing import BinaryIO

from msgspec.structs import replace

from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.containers.contents import HEAD_BYTES, MAX_NESTING, Budget, Contents, Member, unpack
from ganscope.engines.media.containers.opening import holds_files, is_media, open_contents
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import hash_open_file, read_image_bytes
from ganscope.engines.media.provenance import Sidecar, image_provenance, video_provenance
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.problems import Problem, Unsupported, explain
from ganscope.engines.record import Parent, Reason, Record
from ganscope.engines.regions.items import GAP, INSIDE


def failed(record: Record, error: Exception) -> Record:
    skipped = isinstance(error, Unsupported)
    return Record(
        path=record.path,
        sha256=record.sha256,
        parent=record.parent,
        status="error",
        error=explain(error),
        skipped=skipped,
    )


def provenance_of(file: BinaryIO, sidecar: Sidecar | None) -> Provenance:
    """What a picture or a video says of itself as a whole, which its pages or streams do not repeat."""
    if container := video_container(file):
        with open_video(file, container) as video:
            tags, codec, frame_rate = video.metadata, video.codec, video.frame_rate
        return video_provenance(container, tags, file, sidecar, codec, frame_rate)
    data = read_image_bytes(file)
    return image_provenance(decode_image(data), data, sidecar)


def list_items(own: Record, file: BinaryIO, sidecar: Sidecar | None) -> list[Record]:
    """Depth first, with `own` at the head. Empty if the file is no container."""
    return _list(own, file, Budget(), 1, sidecar)


def _list(own: Record, file: BinaryIO, budget: Budget, depth: int, sidecar: Sidecar | None = None) -> list[Record]:
    contents = open_contents(file, budget)
    if contents is None:
        return []
    parent = Parent(own.path, hash_open_file(file))
    own = replace(own, sha256=parent.sha256)
    named = list(contents.by_name().items())
    found = []
    for name, member in [named[number] for number in contents.sample()] if contents.sample else named:
        record = Record(path=f"{own.path}{INSIDE}{name}", parent=parent)
        found.append([record] if contents.is_one_work else _item(record, member, budget, depth))
    items = sum(1 for records in found if records)
    if not items:
        nothing = Problem(contents.gaps[0]) if contents.gaps else Unsupported(f"The {contents.kind} holds no picture.")
        return [failed(own, nothing)]
    gaps = [Reason(GAP, "not_examined", text) for text in _gaps(contents, items)]
    own = replace(own, items=items, verdict="inconclusive", evidence=gaps)
    if contents.is_one_work:
        pages = len(named) if contents.kind == "pages" else 1
        own = replace(own, provenance=provenance_of(file, sidecar), pages=pages)
    return [own, *(record for records in found for record in records)]


def _item(record: Record, member: Member, budget: Budget, depth: int) -> list[Record]:
    """Empty for a member that neither is a picture nor holds one."""
    try:
        file = unpack(member, lambda head: is_media(head) or holds_files(head))
        if not isinstance(file, io.BytesIO):
            return [record] if file else []
        is_packed = holds_files(file.read(HEAD_BYTES))
        if is_packed and depth >= MAX_NESTING:
            raise Problem(f"The member is over the limit of {MAX_NESTING} levels of nesting.")
        records = _list(record, file, budget, depth + 1)
        if not records and not is_packed:
            records = [record]
    except Exception as error:
        records = [failed(record, error)]
    return [one for one in records if not one.skipped]


def _gaps(contents: Contents, items: int) -> list[str]:
    others = len(contents.members) - items
    if contents.kind == "document":
        return [*contents.gaps, "Only the pictures were examined, and not the text or drawings."]
    if contents.sample:
        return [f"{items} of its {len(contents.members):,} frames were judged, chosen by time and by change of scene."]
    if others:
        return [
            *contents.gaps,
            f"Members that hold no picture were not examined: {others:,} of {len(contents.members):,}.",
        ]
    return contents.gaps
