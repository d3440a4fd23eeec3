"""`ganscope evaluate`"""

import argparse

from ganscope.app.cli.dispatch import SOME_UNREAD
from ganscope.app.cli.options import add_analysis_options, add_data, file_ending, list_of, settings_from
from ganscope.app.cli.terminal import with_progress_bar
from ganscope.app.reports.blocks import Table, Text
from ganscope.app.reports.evaluation import evaluation_blocks, save_evaluation
from ganscope.engines.files import displayable
from ganscope.engines.outputs import guard_output
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.evaluation.summary import evaluate
from ganscope.trainers.evaluation.trials import CHANGES


def configure(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--condition",
        type=list_of(CHANGES),
        action="extend",
        metavar="NAME",
        help=f"may be repeated: {', '.join(CHANGES)} (default: the first four)",
    )
    parser.add_argument(
        "--group",
        type=_group,
        action="append",
        default=[],
        metavar="NAME=PATTERN,...",
        help="add a row for the fake sources that match",
    )
    add_analysis_options(parser)
    parser.add_argument(
        "--out",
        type=file_ending(".json", ".html", ".pdf"),
        metavar="FILE",
        help=".json with every score, or .html or .pdf with ROC curves",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.out:
        guard_output(arguments.out, "evaluation", [arguments.data])
    conditions = list(dict.fromkeys(arguments.condition or CORPUS_CONDITIONS))
    evaluation = with_progress_bar(
        evaluate(arguments.data, conditions, settings_from(arguments), arguments.jobs, dict(arguments.group))
    )
    for block in evaluation_blocks(evaluation):
        if isinstance(block, Text):
            print(f"{block.text}\n")
        elif isinstance(block, Table):
            rows = [list(map(displayable, row)) for row in (block.header, *block.rows) if row]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), "", sep="\n")
    if arguments.out:
        save_evaluation(evaluation, arguments.out)
    return SOME_UNREAD if evaluation.unreadable else 0


def _group(text: str) -> tuple[str, list[str]]:
    name, _, patterns = text.partition("=")
    return name, (patterns or name).split(",")
