"""What the benchmarks share."""

import argparse
import importlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import psutil

STARTER = Path(__file__).parents[2] / "shared" / "corpus" / "starter"
SUMMER_PHOTOS = STARTER / "train" / "real" / "real-cyclegan-summer"
GANSCOPE = [sys.executable, str(Path(__file__).parents[1] / "main.py")]
# A shared machine's speed drifts, so pipelines take turns and each gets its median.
ROUNDS = int(os.environ.get("ROUNDS", "3"))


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


def window_benchmarks() -> ModuleType:
    """Only the parts that time the window need Qt."""
    return importlib.import_module("benchmarks.window")


def steady_rate(times: Sequence[float]) -> float:
    """Records a second, after at least the first fifth. They come in bursts, so the count starts where one ends."""
    first = max(range(len(times) // 5, len(times) // 2), key=lambda index: times[index + 1] - times[index])
    return (len(times) - 1 - first) / (times[-1] - times[first])


def measured_run(*arguments: object) -> tuple[float, float]:
    """The seconds that a command takes, and the peak megabytes of all its processes, with shared pages counted once."""
    start, peak, ended = time.perf_counter(), 0, threading.Event()
    process = psutil.Popen([*GANSCOPE, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(one.memory_full_info().pss for one in (process, *process.children(recursive=True)))
                )

    threading.Thread(target=watch).start()
    status = process.wait()
    ended.set()
    assert status == 0, arguments
    return time.perf_counter() - start, peak / 1e6
