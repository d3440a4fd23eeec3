"""A whole scan, in order: how the command line and the Python API turn the loop."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice

from ganscope.app.casework.case import Case
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.app.scanning.loop import ADMITTED_AT_ONCE, ScanLoop, unread
from ganscope.app.scanning.pools import Pool
from ganscope.engines.files import printable
from ganscope.engines.jobs.scoring_workers import PICTURES_A_JOB_WORTH_A_GPU
from ganscope.engines.media.walk import Entry
from ganscope.engines.record import Record
from ganscope.engines.regions.items import under
from ganscope.engines.settings import Settings

# How far the scan may run ahead of a slow file, whose record must come first.
_MOST_AHEAD = 4096


def scan_in_order(
    entries: Iterable[Entry],
    settings: Settings,
    pool: Pool,
    case: Case | None = None,
    items_left: Callable[[int], object] | None = None,
) -> Generator[Record, None, None]:
    """Each entry's own record, then those of the items inside it. What a case has already is not computed again."""
    loop, remaining = ScanLoop(settings, pool, case), iter(entries)
    # Enough for `auto` to choose its device before the first file goes out.
    queued_ahead = PICTURES_A_JOB_WORTH_A_GPU * pool.size
    order: deque[tuple[Entry, Row]] = deque()
    fresh: dict[int, list[Record]] = {}
    try:
        while True:
            has_room = len(loop.unfinished) < max(queued_ahead, ADMITTED_AT_ONCE) and len(order) < _MOST_AHEAD
            if has_room and (batch := list(islice(remaining, ADMITTED_AT_ONCE))):
                order += loop.admit(batch)
            elif order:
                fresh.update((one.file, [one.record, *one.items]) for one in loop.turn().finished)
                if items_left:
                    items_left(loop.dispatcher.unjudged_items)
            else:
                break
            while order and order[0][1].id not in loop.unfinished:
                entry, row = order.popleft()
                yield from under(fresh.pop(row.id, []) or _stored(case, row, settings), printable(entry.path))
    finally:
        loop.abandon(loop.unfinished)
    if case:
        case.make_latest(settings)


def _stored(case: Case | None, row: Row, settings: Settings) -> list[Record]:
    assert case
    if row.integrity != "ok":
        return [unread(row.path, INTEGRITY[row.integrity])]
    return case.records(row.id, settings.key) or [unread(row.path, "The file was removed from the case meanwhile.")]
