"""Processor time for a large case: `python -m benchmarks.cases [FILES]`."""

import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.casework.rows import Filter, sorted_rows

_FIXTURE = Path(__file__).parents[1] / "tests" / "fixtures" / "case-1.ganscope"
# The stored case's first file, with its three scores and its face, again and again under other names and scores.
_GROW = """
    WITH RECURSIVE numbers (n) AS (SELECT 3 UNION SELECT n + 1 FROM numbers WHERE n < {files})
    INSERT INTO files
    SELECT n, CAST('/evidence/DCIM/IMG_' || (n * 7919 % 1000003) || '.jpg' AS BLOB), lower(hex(randomblob(32))),
           signature, 'ok', '', '' FROM numbers, files WHERE id = 1;
    INSERT INTO outcomes
    SELECT id, settings, outcome, id * 7919 % 1009 / 1009.0, id * 104729 % 1013 / 1013.0, landmarks, backbone, error
    FROM files, outcomes WHERE file = 1 AND id > 2;
    INSERT INTO records SELECT id, settings, json FROM files, records WHERE file = 1 AND id > 2;
"""


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{step:<32}{1000 * (time.process_time() - start):>8,.0f} ms")


def main(files: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(_FIXTURE, folder))
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(_GROW.format(files=files))
        with timed("Upgrade from format 1"):
            Case(path).close()
        print(f"{'Size':<32}{path.stat().st_size / 1e6:>8,.0f} MB")
        with timed("Open, and read every row"), Case(path) as case:
            rows = case.rows(case.detail("settings"))
        for field in ("name", "outcome", *rows[0].scores):
            with timed(f"Sort by {field}"):
                sorted_rows(rows, field)
        with timed("Filter by text"):
            Filter("img_12").apply(rows)
        with Case(path) as case:
            with timed("Tag every row"):
                case.marks.add_tags(rows, ["tag"])
            with timed("Mark every row"):
                case.marks.set_finding(rows, "undecided")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
