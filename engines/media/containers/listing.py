"""A record for a container and for each item in it, before any is judged."""

import io
from collections.abc import Callable
from typing import BinaryIO

from msgspec.structs import replace

from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.containers.contents import HEAD_BYTES, MAX_NESTING, Budget, Contents, Member, unpack
from ganscope.engines.media.containers.opening import holds_files, is_media, open_contents
from ganscope.engines.media.evidence import hash_open_file
from ganscope.engines.problems import Problem, Unsupported, explain
from ganscope.engines.record import Parent, Reason, Record
from ganscope.engines.regions.items import GAP, INSIDE

# What a picture or video says of itself, which its pages or streams do not repeat.
Describe = Callable[[BinaryIO], Provenance]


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


class Listing:
    def __init__(self, describe: Describe) -> None:
        self._describe = describe
        self._budget = Budget()

    def of(self, own: Record, file: BinaryIO, depth: int = 1) -> list[Record]:
        """Depth first, with `own` at the head. Empty if the file is no container."""
        contents = open_contents(file, self._budget)
        if contents is None:
            return []
        parent = Parent(own.path, hash_open_file(file))
        named = list(contents.by_name().items())
        chosen = [named[number] for number in contents.sample()] if contents.sample else named
        found = []
        for name, member in chosen:
            record = Record(path=f"{own.path}{INSIDE}{name}", parent=parent)
            found.append([record] if contents.is_one_work else self._item(record, member, depth))
        items = sum(1 for records in found if records)
        own = replace(own, sha256=parent.sha256)
        if not items:
            nothing = (
                Problem(contents.gaps[0]) if contents.gaps else Unsupported(f"The {contents.kind} holds no picture.")
            )
            return [failed(own, nothing)]
        gaps = [Reason(GAP, "not_examined", text) for text in _gaps(contents, items)]
        own = replace(own, items=items, verdict="inconclusive", evidence=gaps)
        if contents.is_one_work:
            own = replace(own, provenance=self._describe(file), pages=len(named) if contents.kind == "pages" else 1)
        return [own, *(record for records in found for record in records)]

    def _item(self, record: Record, member: Member, depth: int) -> list[Record]:
        """Empty for a member that neither is a picture nor holds one."""
        try:
            file = unpack(member, lambda head: is_media(head) or holds_files(head))
            if not isinstance(file, io.BytesIO):
                return [record] if file else []
            head = file.getvalue()[:HEAD_BYTES]
            if holds_files(head) and depth >= MAX_NESTING:
                raise Problem(f"The member is over the limit of {MAX_NESTING} levels of nesting.")
            records = self.of(record, file, depth + 1) or ([] if holds_files(head) else [record])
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
        return [*contents.gaps, f"Not examined, since they are no pictures: {others:,} of its members."]
    return contents.gaps
