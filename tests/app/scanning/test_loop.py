"""The loop's own rules, on a pool that only pretends."""

from collections import Counter
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ganscope.app.scanning import worker
from ganscope.app.scanning.loop import ScanLoop
from ganscope.app.scanning.ordered import scan_in_order
from ganscope.app.scanning.status import Meter
from ganscope.engines.jobs.child import Crashed, Hung
from ganscope.engines.media.walk import Entry
from ganscope.engines.record import Parent, Record
from ganscope.engines.settings import Settings

FATES = st.sampled_from(["fine", "fine", "fine", "crashes", "hangs", "unlucky"])


@cache
def light():
    return Settings.current(["spectrum"], device="cpu")


class PretendPool:
    """A name ends in its fate. An unlucky one is in a worker that dies the first time."""

    sees_the_case, fallback = False, None

    def __init__(self, size, items):
        self.size, self.items, self.tries, self.sizes_given = size, items, Counter(), []

    def submit(self, function, settings, *arguments, seconds, urgent, pictures):
        self.sizes_given.append(pictures)
        if function is worker.analyse_files:
            names, answers = arguments[0], list(map(self.listed, arguments[0]))
        else:
            names, answers = [item.path for item in arguments[1]], [judged(item) for item in arguments[1]]
        self.tries.update(names)
        future = Future()
        if any(name.endswith("crashes") or (name.endswith("unlucky") and self.tries[name] == 1) for name in names):
            future.set_exception(Crashed())
        elif any(name.endswith("hangs") for name in names):
            future.set_exception(Hung())
        else:
            future.set_result(answers)
        return future

    def listed(self, path):
        items = [Record(path=f"{path}!/{name}", parent=Parent(path, "0")) for name in self.items.get(path, ())]
        return [Record(path=path, sha256="0", items=len(items)) if items else judged(Record(path=path)), *items]


def judged(record):
    return replace(record, verdict="inconclusive")


@given(st.lists(st.tuples(FATES, st.lists(FATES, max_size=12)), max_size=40), st.integers(1, 4))
def test_every_file_and_item_comes_once_in_order_and_only_the_guilty_fail(files, size):
    items = {
        f"/{number} {fate}": [f"{position} {its}" for position, its in enumerate([*inside, "fine"] if inside else [])]
        for number, (fate, inside) in enumerate(files)
    }
    pool = PretendPool(size, items)
    records = list(scan_in_order(map(Entry, items), light(), pool))
    expected = []
    for path, inside in items.items():
        expected += [path] if path.endswith(("crashes", "hangs")) else [path, *(f"{path}!/{name}" for name in inside)]
    assert [record.path for record in records] == expected
    for record in records:
        word = {"crashes": "crashed", "hangs": "hung"}.get(record.path.split()[-1])
        assert word in record.error if word else record.verdict
    assert max(pool.tries.values(), default=0) <= 2


def test_endless_listing_is_read_only_a_little_ahead_but_enough_to_choose_a_device():
    read, pool = [], PretendPool(16, {})
    entries = (read.append(number) or Entry(f"/{number}") for number in range(10**9))
    assert next(scan_in_order(entries, light(), pool)).path == "/0"
    assert 16 * 32 <= pool.sizes_given[0] <= len(read) < 5000


def test_large_archive_goes_out_in_chunks_is_counted_by_item_and_can_be_paused_and_dropped():
    pool = PretendPool(2, {"/big": [f"{number} fine" for number in range(5000)]})
    loop = ScanLoop(light(), pool)
    meter = Meter(loop)
    ((_, row),) = loop.admit([Entry("/big")])
    meter.read(0, listing=False)
    for _ in range(3):
        status = meter.read(len(loop.turn().finished), listing=False)
    assert 0 < status.done < 1000
    assert status.total == 5001
    loop.paused = True
    assert (loop.turn(0).finished, loop.idle) == ([], True)
    loop.abandon([row.id])
    loop.paused = False
    assert (loop.turn(0).finished, loop.idle, len(pool.tries)) == ([], True, status.done + 1)


def test_archive_that_has_yielded_nothing_yet_tells_how_much_is_left():
    pool, told = PretendPool(2, {"/big": [f"{number} fine" for number in range(1000)]}), []
    next(scan_in_order([Entry("/big")], light(), pool, items_left=told.append))
    assert (told[0], told[-1], sorted(told, reverse=True)) == (1000, 0, told)


def test_records_keep_the_path_as_it_was_given():
    pool = PretendPool(1, {str(Path("a.zip").absolute()): ["b fine"]})
    own, item = scan_in_order([Entry("./a.zip")], light(), pool)
    assert (own.path, item.path, item.parent.path) == ("./a.zip", "./a.zip!/b fine", "./a.zip")
