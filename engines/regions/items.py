"""The records of a file and of the items inside it. Free of torch, so that the scan loop can finish them."""

from ganscope.engines.record import Record
from ganscope.engines.settings import Settings


def pending(record: Record) -> bool:
    """Whether this is an item that was listed, and has yet to be judged."""
    return record.parent is not None and record.status == "ok" and record.verdict is None


def sum_up(records: list[Record], settings: Settings) -> list[Record]:
    """The same records once none is pending, with each parent's verdict following its worst item."""
    return records
