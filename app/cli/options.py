"""Options that several commands share."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path

from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import DEVICES, Settings


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def list_of(choices: Collection[str]) -> Callable[[str], tuple[str, ...]]:
    def parse(text: str) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(choices)}")
        return names

    return parse


def file_ending(*suffixes: str) -> Callable[[str], Path]:
    def parse(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"the name must end in {' or '.join(suffixes)}")
        return Path(text)

    return parse


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="holds real/ and fake/; a subfolder of either is one source"
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where networks run (default: auto)")


def add_analysis_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engines",
        type=list_of(ENGINES),
        default=tuple(ENGINES),
        metavar="LIST",
        help=f"any of {','.join(ENGINES)} (default: all)",
    )
    parser.add_argument(
        "--model",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="use this model in place of the chosen one of its kind",
    )
    add_device(parser)
    parser.add_argument(
        "--jobs", type=positive, default=default_jobs(), metavar="N", help="worker processes (default: %(default)s)"
    )


def settings_from(arguments: argparse.Namespace) -> Settings:
    return Settings.current(arguments.engines, arguments.model, arguments.device)
