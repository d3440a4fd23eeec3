"""What the benchmarks share."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

GANSCOPE = [sys.executable, str(Path(__file__).parents[1] / "main.py")]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def run_parts(description: str, parts: dict[str, Callable[[Path], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="holds train/ and test/")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.corpus)
