"""`ganscope similar`"""

import argparse
from pathlib import Path

import msgspec

from ganscope.app.casework.case import Case
from ganscope.app.casework.groups.find import find_groups
from ganscope.app.cli.terminal import with_progress_bar
from ganscope.engines.files import displayable, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", type=Path, metavar="CASE")
    parser.add_argument("--format", choices=("table", "jsonl"), default="table", help="jsonl prints a line a group")


def run(arguments: argparse.Namespace) -> int:
    with Case(arguments.case) as case:
        rows = case.rows(case.detail("settings"))
        groups = with_progress_bar(find_groups(case, rows))
    path_of = {row.id: row.path for row in rows}
    for number, group in enumerate(groups, 1):
        paths = [printable(path_of[id]) for id in group.ids]
        if arguments.format == "jsonl":
            print(msgspec.json.encode({"paths": paths, "identical": group.identical}).decode())
        else:
            print(f"Group {number}: {group.description}", *map(displayable, paths), sep="\n  ")
    if not groups and arguments.format == "table":
        print("No copies were found.")
    return 0
