"""`ganscope report`"""

import argparse
import sys
from pathlib import Path

from ganscope.app.casework.case import Case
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
    options = ReportOptions(
        ids=_ids_of(arguments.case, arguments.file) if arguments.file else None,
        sections=arguments.sections,
        exhibits=arguments.exhibits,
        **{name: getattr(arguments, name) for name in TEXTS},
    )
    print(with_progress_bar(write_report(arguments.case, arguments.out, options)), file=sys.stderr)
    return 0


def _ids_of(case_path: Path, paths: list[str]) -> list[int]:
    ids = []
    with Case(case_path) as case:
        for path in paths:
            if not (found := case.ids_of(path)):
                raise Problem(f"The case has no file {displayable(path)}.")
            ids += found
    return ids
