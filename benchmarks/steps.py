"""Where one core's time goes, for each kind of picture."""

import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table
from benchmarks.inputs import make_inputs
from ganscope.engines.examiner import Examiner
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings

_FILES = 20


def milliseconds_by_step(corpus: Path) -> None:
    """Of the whole picture alone. What the engines share is counted for the first."""
    torch.set_num_threads(1)
    examiners = [Examiner(Settings.current([name], device="cpu")) for name in ENGINES]

    def timed(path: Path) -> np.ndarray:
        times = [time.perf_counter()]
        picture = load_picture(path)
        times.append(time.perf_counter())
        for examiner in examiners:
            examiner.examine(picture)
            times.append(time.perf_counter())
        return 1000 * np.diff(times)

    with tempfile.TemporaryDirectory() as root, threadpool_limits(1):
        inputs = {kind: sorted(folder.iterdir())[:_FILES] for kind, folder in make_inputs(corpus, Path(root)).items()}
        rows = (
            (kind, *np.median(list(map(timed, paths)), axis=0).round(1))
            for kind, paths in inputs.items()
            if paths[0].suffix != ".mp4"
        )
        print_table("Median ms a file on one core", ("Input", "Decoding", *ENGINES), rows)
