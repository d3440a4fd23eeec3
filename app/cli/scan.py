"""`ganscope scan`"""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from pathlib import Path

import msgspec
from tqdm import tqdm

from ganscope.app.api import scan
from ganscope.app.cli.dispatch import SOME_UNREAD, say
from ganscope.app.cli.options import add_analysis_options
from ganscope.app.reports.tables import SafeCsv
from ganscope.app.wording import score_text
from ganscope.engines.files import displayable
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="images, videos, archives, documents or folders")
    parser.add_argument("--format", choices=("table", "jsonl", "csv"), default="table")
    parser.add_argument(
        "--case", type=Path, metavar="FILE", help="keep results in this case, and do only what it lacks"
    )
    parser.add_argument("--case-id", metavar="TEXT", help="set the case's ID")
    parser.add_argument("--examiner", metavar="TEXT", help="set the case's examiner")
    add_analysis_options(parser)
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="analyse on this Dask cluster, which sees the same files"
    )


def run(arguments: argparse.Namespace) -> int:
    options = {
        name: getattr(arguments, name)
        for name in ("engines", "device", "jobs", "case", "case_id", "examiner", "scheduler")
    }
    status = 0
    shares_the_screen = sys.stdout.isatty() and sys.stderr.isatty()
    seconds = 1 if sys.stderr.isatty() else 30
    bar = tqdm(unit=" files", delay=3, mininterval=seconds, miniters=0, leave=not shares_the_screen)

    def make_way() -> None:
        if shares_the_screen:
            bar.clear()

    def show_items(left: int) -> None:
        bar.set_postfix_str(f"{left:,} items to go" if left else "", refresh=False)
        bar.update(0)

    records = scan(arguments.paths, models=arguments.model, warn=say, items_left=show_items, **options)
    with bar, closing(records):
        # A scan that cannot start prints no header.
        first = next(records, None)
        make_way()
        write = _writer(arguments.format)
        if first is None:
            say("there are no files in that folder.")
            return 0
        for record in chain([first], records):
            make_way()
            write(record)
            sys.stdout.flush()
            bar.update()
            if record.status == "error":
                status = SOME_UNREAD
    return status


def _writer(format: str) -> Callable[[Record], object]:
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    if format == "jsonl" and sys.stdout.isatty():
        # In ASCII, since a terminal would obey a character that reverses a name.
        return lambda record: print(json.dumps(msgspec.to_builtins(record), separators=(",", ":")))
    if format == "jsonl":
        return lambda record: sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    if format == "csv":
        return SafeCsv(sys.stdout).write
    print(f"{'VERDICT':<20}{'SCORE':<7}FILE")
    return lambda record: print(table_line(record))


def table_line(record: Record) -> str:
    remarks = " ".join(_remarks(record))
    line = f"{record.verdict or 'error':<20}{score_text(record.score):<7}{record.path}"
    return displayable(f"{line}  ({remarks})" if remarks else line)


def _remarks(record: Record) -> list[str]:
    """What the verdict and the score leave unsaid."""
    if record.error:
        return [record.error]
    accused_by_a_part = record.verdict == "likely_generated" and bool(record.regions or record.items)
    headline = [record.headline] if record.headline and (record.provenance.declares_ai or accused_by_a_part) else []
    # That an engine sat out, or passed over a face, is too common to say on every line.
    unread = [
        one.text for one in record.evidence if one.direction == "not_examined" and one.kind not in (*ENGINES, "face")
    ]
    return headline + unread
