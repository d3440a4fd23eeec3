"""The records of a file and of the items inside it. Free of torch, so that the scan loop can finish them."""

from itertools import takewhile

from msgspec.structs import replace

from ganscope.engines.record import Parent, Reason, Record
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.decide import decide_items

INSIDE = "!/"
# The kind of a reason that says what part of a container no item covers.
GAP = "contents"


def pending(record: Record) -> bool:
    """Whether this is an item that was listed, and has yet to be judged."""
    return record.parent is not None and record.status == "ok" and record.verdict is None


def under(records: list[Record], path: str) -> list[Record]:
    """A file's records, its own first, as they would be if it lay at `path`."""
    root = records[0].path

    def moved(record: Record) -> Record:
        parent = record.parent and Parent(path + record.parent.path.removeprefix(root), record.parent.sha256)
        return replace(record, path=path + record.path.removeprefix(root), parent=parent)

    return [replace(records[0], path=path), *map(moved, records[1:])]


def sum_up(records: list[Record], settings: Settings) -> list[Record]:
    """The same records once none is pending, with each parent's verdict following its worst item."""
    return [
        _parent(record, _within(record, records[number + 1 :]), settings) if record.items else record
        for number, record in enumerate(records)
    ]


def _within(parent: Record, later: list[Record]) -> list[Record]:
    return list(takewhile(lambda record: record.path.startswith(parent.path + INSIDE), later))


def _parent(own: Record, within: list[Record], settings: Settings) -> Record:
    pictures = [record for record in within if not record.items]
    unread = [record for record in pictures if record.status == "error"]
    if len(unread) == len(pictures):
        cause = f"No picture in it could be read. {unread[0].path.removeprefix(own.path + INSIDE)}: {unread[0].error}"
        return replace(own, status="error", error=cause, verdict=None, evidence=[])
    gaps = [reason for reason in own.evidence if reason.kind == GAP]
    if any(reason.kind == GAP for record in within for reason in record.evidence):
        gaps.append(Reason(GAP, "not_examined", "Parts of the files inside it were not examined."))
    if unread:
        gaps.append(Reason(GAP, "not_examined", f"Could not be read: {len(unread):,} of its {len(pictures):,} items."))
    # An animation's own metadata is in none of its frames.
    declaring = [replace(one, verdict="likely_generated") for one in within if one.items and one.provenance.declares_ai]
    shown = _showing_first_item(own, within[0]) if own.provenance.format else own
    device = next(record.device for record in pictures if record.status == "ok")
    return decide_items(replace(shown, models=settings.used, device=device), [*pictures, *declaring], gaps)


def _showing_first_item(own: Record, first: Record) -> Record:
    """A picture of several pages, or a video of several streams, keeps the details of the one that a viewer shows."""
    if first.status == "error":
        return own
    return replace(
        first,
        path=own.path,
        sha256=own.sha256,
        parent=own.parent,
        items=own.items,
        pages=own.pages,
        provenance=own.provenance,
        likelihood_ratio=None,
        likelihood_bounded=False,
    )
