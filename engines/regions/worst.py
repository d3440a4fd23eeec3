"""Which part of a file its record speaks of."""

from ganscope.engines.record import Record, Region


def worst_region(record: Record) -> Region | None:
    """The one whose score, reasons and peaks the record holds. None if they are the whole picture's."""
    return next(
        (region for region in record.regions if region.score is not None and region.score == record.score), None
    )
