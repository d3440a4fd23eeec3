"""`ganscope scan`"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
from tqdm import tqdm

from ganscope.app.casework.case import Case
from ganscope.app.cli.dispatch import SOME_UNREAD
from ganscope.app.cli.options import add_analysis_options, settings_from
from ganscope.app.cli.terminal import plain
from ganscope.app.reports.tables import SafeCsv
from ganscope.app.scanning.pools import ClusterPool, LocalPool
from ganscope.app.scanning.scan import scan
from ganscope.app.wording import score_text
from ganscope.engines.files import printable
from ganscope.engines.media.walk import walk
from ganscope.engines.record import Record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="images, videos or folders")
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
    settings = settings_from(arguments)
    status, count = 0, 0
    with ExitStack() as stack:
        case = stack.enter_context(Case(arguments.case, create=True)) if arguments.case else None
        if case:
            details = {"examiner": arguments.examiner, "case_id": arguments.case_id}
            case.set_details(**{name: value for name, value in details.items() if value is not None})
            case.log("Added", ", ".join(map(printable, arguments.paths)))
        pool = stack.enter_context(
            closing(ClusterPool(arguments.scheduler) if arguments.scheduler else LocalPool(arguments.jobs))
        )
        write = _writer(arguments.format)
        # On a terminal the results are their own progress.
        bar = stack.enter_context(
            tqdm(unit=" files", delay=3, mininterval=1 if sys.stderr.isatty() else 30, disable=sys.stdout.isatty())
        )
        for record in scan(walk(arguments.paths), settings, pool, case):
            write(record)
            sys.stdout.flush()
            bar.update()
            count += 1
            status = SOME_UNREAD if record.status == "error" else status
    if not count:
        print("ganscope: there are no files in that folder.", file=sys.stderr)
    return status


def _writer(format: str) -> Callable[[Record], object]:
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    if format == "jsonl":
        return lambda record: sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    if format == "csv":
        return SafeCsv(sys.stdout).write
    print(f"{'VERDICT':<20}{'SCORE':<7}FILE")
    return lambda record: print(
        f"{record.verdict or 'error':<20}{score_text(record.score):<7}{plain(record.path + _remark(record))}"
    )


def _remark(record: Record) -> str:
    if record.error:
        return f"  ({record.error})"
    return "  (declares an AI origin)" if record.provenance.declares_ai else ""
