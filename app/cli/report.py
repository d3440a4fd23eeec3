"""`ganscope report`"""

import argparse
import sys
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import warnings_for
from ganscope.app.cli.dispatch import say
from ganscope.app.cli.options import file_ending
from ganscope.app.cli.terminal import with_progress_bar
from ganscope.app.reports.options import EXHIBITS, SECTIONS, SUFFIXES, TEXTS, ReportOptions
from ganscope.app.reports.write import write_report
from ganscope.engines.files import displayable
from ganscope.engines.problems import Problem


def configure(parser: argparse.ArgumentParser) -> None:
    defaults = ReportOptions()
    parser.add_argument("case", type=Path, metavar="CASE")
    parser.add_argument("--out", type=file_ending(*SUFFIXES), required=True, metavar="FILE", help=", ".join(SUFFIXES))
    parser.add_argument("--file", action="append", metavar="PATH", help="report on this file only; may be repeated")
    parser.add_argument(
        "--sections",
        type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
        default=defaults.sections,
        metavar="NAME,...",
        help=f"any of {', '.join(SECTIONS)} (default: all)",
    )
    parser.add_argument(
        "--exhibits",
        choices=EXHIBITS,
        default=defaults.exhibits,
        help="; ".join(f"{name}: {label.lower()}" for name, label in EXHIBITS.items()),
    )
    for name, meaning in TEXTS.items():
        parser.add_argument(f"--{name}", metavar="TEXT", help=f"{meaning}; the case keeps it")


def run(arguments: argparse.Namespace) -> int:
    with Case(arguments.case) as case:
        for warning in warnings_for(case):
            say(warning)
        ids = [id for path in arguments.file for id in _ids_of(case, path)] if arguments.file else None
    texts = {name: getattr(arguments, name) for name in TEXTS}
    options = ReportOptions(ids=ids, sections=arguments.sections, exhibits=arguments.exhibits, **texts)
    print(with_progress_bar(write_report(arguments.case, arguments.out, options)), file=sys.stderr)
    return 0


def _ids_of(case: Case, path: str) -> list[int]:
    if not (ids := case.ids_of(path)):
        raise Problem(f"The case has no file {displayable(path)}.")
    return ids
