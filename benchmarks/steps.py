"""Where one core's time goes, for each kind of picture."""

import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table
from benchmarks.composites import Sources
from benchmarks.inputs import make_inputs
from ganscope.engines.examiner import Examiner
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.regions.stills import StillExaminer
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings

_FILES, _PHOTOS, _WARM_UP = 20, 100, 8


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


def cost_of_parts(corpus: Path) -> None:
    """Of real photos of the test split that turn out to have one part. Each is timed both ways in turn."""
    torch.set_num_threads(1)
    settings = Settings.current(device="cpu")
    examiner = Examiner(settings)
    stills = StillExaminer(examiner, settings)

    def timed(path: Path) -> tuple[float, float, int]:
        start = time.perf_counter()
        examiner.examine(load_picture(path))
        middle = time.perf_counter()
        parts = stills.examine(load_picture(path)).parts
        return middle - start, time.perf_counter() - middle, len(parts)

    with threadpool_limits(1):
        rows = np.array(list(map(timed, Random(0).sample(Sources(corpus / "test").of("photo"), _PHOTOS + _WARM_UP))))
    plain = rows[_WARM_UP:][rows[_WARM_UP:, 2] == 1]
    whole, searched = 1000 * plain[:, :2].mean(axis=0)
    row = (len(plain), round(whole), round(searched), f"{searched / whole - 1:.0%}")
    print_table("Mean ms a plain photo on one core", ("Photos", "As a whole", "With the searches", "Slower by"), [row])
