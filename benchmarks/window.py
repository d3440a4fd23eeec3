"""The window's timings. Each runs in a process of its own, on the display or, without one, off screen."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from PySide6.QtCore import QEventLoop, QTimer

from benchmarks.common import print_table
from ganscope.app.gui.launch import start_application
from ganscope.app.gui.shell.main_window import MainWindow

_BARE = "from PySide6.QtWidgets import *; a = QApplication(); w = QMainWindow(); w.resize(1500, 900)"
_OURS = (
    "from ganscope.app.cli import dispatch, window; from ganscope.app.gui.launch import *; "
    "a = start_application(); w = MainWindow()"
)
_SHOWN = "; w.show(); w.grab(); print(flush=True)"


def _in_child(code: str, *arguments: object, first_line: bool = False) -> Any:
    from ganscope.engines.files import user_folder

    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "downloads").symlink_to(user_folder("downloads"))
        environment = (
            os.environ | {"GANSCOPE_HOME": home} | ({} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"})
        )
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)], env=environment, stdout=subprocess.PIPE
        ) as child:
            line = child.stdout.readline()
            return time.perf_counter() - start if first_line else json.loads(line)


def _measured(function: Callable[..., object], *arguments: object) -> Any:
    return _in_child(f"from benchmarks.window import *; drive({function.__name__})", *arguments)


def drive(measure: Callable[..., object]) -> None:
    application = start_application()
    window = MainWindow()
    window.resize(1366, 700)
    window.show()
    # As `launch` does, which starts the workers.
    window.open_paths([])
    print(json.dumps(measure(window, *sys.argv[1:])), flush=True)
    window.close()
    application.quit()


def spin_until(condition: Callable[[], object], seconds: float = 600, every: int = 2) -> float:
    start, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=every)
    timer.timeout.connect(lambda: loop.quit() if condition() or time.perf_counter() - start > seconds else None)
    timer.start()
    loop.exec()
    return time.perf_counter() - start


def _finish_scan(window: MainWindow, paths: tuple[str, ...]) -> float:
    """The seconds from the drop until every file is complete."""
    rows, session = window.commands.workspace.triage.files, window.commands.session
    wanted = len(rows.rows) + len(paths)
    window.open_paths(list(paths))
    return spin_until(
        lambda: (
            len(rows.rows) >= wanted and not session.status.active and all(row.complete for row in rows.rows.values())
        ),
        every=20,
    )


def scanning(window: MainWindow, *paths: str) -> float:
    _finish_scan(window, paths[:2])
    spin_until(lambda: False, 1)
    return (len(paths) - 2) / _finish_scan(window, paths[2:])


def dropping(window: MainWindow, *paths: str) -> list[float]:
    """One at a time, on a window that has been open for a while."""
    spin_until(lambda: False, 12)
    seconds = []
    for path in paths:
        seconds.append(_finish_scan(window, (path,)))
        spin_until(lambda: False, 0.5)
    return seconds


def selecting(window: MainWindow, *paths: str) -> list[float]:
    _finish_scan(window, paths)
    triage, inspector = window.commands.workspace.triage, window.commands.workspace.inspect()

    def select(position: int) -> float:
        spin_until(lambda: False, 0.4)
        start = time.perf_counter()
        triage.selection.select(triage.files.shown[position])
        spin_until(lambda: inspector.spectrum.power)
        window.repaint()
        return 1000 * (time.perf_counter() - start)

    half = len(paths) // 2
    return [median(map(select, range(1, half))), median(map(select, range(len(paths) - 1, half, -1)))]


def working_a_large_case(window: MainWindow, case: str) -> dict[str, str]:
    from ganscope.app.gui.triage.arrangement import GROUPINGS

    commands = window.commands
    triage, figures = commands.workspace.triage, {}
    spin_until(lambda: False, 5)

    def timed(act: Callable[[], object]) -> float:
        start = time.perf_counter()
        act()
        window.repaint()
        return 1000 * (time.perf_counter() - start)

    figures["Open"] = timed(lambda: window.open_paths([case]))
    figures["Slowest sort"] = max(
        timed(partial(triage.sort_by, column.field, descending=True)) for column in triage.files.columns[:-1]
    )
    groupings = [name for name in GROUPINGS if name != "Similar"]
    figures["Slowest grouping"] = max(timed(partial(triage.grouping.setCurrentText, name)) for name in groupings[::-1])
    bar = triage.gallery.verticalScrollBar()
    figures["Slowest jump through the gallery"] = max(
        timed(partial(bar.setValue, bar.maximum() * tenth // 10)) for tenth in range(11)
    )
    figures["Select all"] = timed(triage.gallery.selectAll)
    triage.selection.select(triage.files.shown[0])
    filters = (
        lambda: triage.filters.search.setText("9"),
        triage.filters.search.clear,
        triage.filters.counts["inconclusive"].click,
        triage.show_all.click,
    )
    figures["Slowest filter"] = max(map(timed, filters))
    commands.session.use(["spectrum", "landmarks"])
    ticks = []
    commands.session.analyse_waiting()
    spin_until(lambda: ticks.append(time.perf_counter()), 15)
    assert commands.session.status.done > 0
    figures["Longest stall in 15 s of scanning"] = 1000 * max(after - before for before, after in pairwise(ticks))
    return {name: f"{value:.0f} ms" for name, value in figures.items()} | {
        "The window's memory": f"{psutil.Process().memory_info().rss / 1e6:.0f} MB"
    }


def scan_rate(paths: list[Path]) -> float:
    return _measured(scanning, *paths)


def seconds_to_verdicts(paths: list[Path]) -> list[float]:
    return _measured(dropping, *paths)


def large_case(case: Path) -> None:
    print_table(
        "A case of 100,000 files in the window", ("Step", "Measured"), _measured(working_a_large_case, case).items()
    )


def responsiveness(corpus: Path) -> None:
    from benchmarks.inputs import camera_photos, files, fill

    bare, ours = (median(_in_child(code + _SHOWN, first_line=True) for _ in range(7)) for code in (_BARE, _OURS))
    print_table("Seconds until on screen", ("Bare PySide6 window", "GANscope"), [(f"{bare:.2f}", f"{ours:.2f}")])
    kinds = {
        "256 px PNG": files(corpus, "*/cyclegan-layla*/*.png"),
        "1024 px faces": files(corpus, "*/realorfake*/*.jpg"),
        "12 MP JPEG": camera_photos(corpus),
    }
    with tempfile.TemporaryDirectory() as root:
        folders = {
            kind: fill(Path(root) / kind, map(Path.read_bytes, paths), 16, paths[0].suffix)
            for kind, paths in kinds.items()
        }
        rows = (
            (kind, *(f"{ms:.0f}" for ms in _measured(selecting, *sorted(folder.iterdir()))))
            for kind, folder in folders.items()
        )
        print_table(
            "Median ms from selecting a file to its picture, spectrum and verdict",
            ("Input", "The next file", "Any other"),
            rows,
        )
