"""`ganscope report`"""

import argparse
import sys
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.cli.options import file_ending
from ganscope.app.cli.terminal import with_progress_bar
from ganscope.app.reports.write import SUFFIXES, write_report
from ganscope.engines.problems import Problem


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", type=Path, metavar="CASE")
    parser.add_argument("--out", type=file_ending(*SUFFIXES), required=True, metavar="FILE", help=", ".join(SUFFIXES))
    parser.add_argument("--file", metavar="PATH", help="report on this one file of the case")


def run(arguments: argparse.Namespace) -> int:
    ids = None
    if arguments.file:
        with Case(arguments.case) as case:
            if not (ids := case.ids_of(arguments.file)):
                raise Problem(f"The case has no file {arguments.file}.")
    print(with_progress_bar(write_report(arguments.case, arguments.out, ids=ids)), file=sys.stderr)
    return 0
