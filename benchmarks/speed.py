"""The product beside the papers' pipeline and the floor, through the command line and the window."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image

from benchmarks import baselines, features, side_by_side
from benchmarks.common import (
    GANSCOPE,
    ROUNDS,
    SUMMER_PHOTOS,
    measured_run,
    print_table,
    run_parts,
    steady_rate,
    window_benchmarks,
)
from benchmarks.inputs import camera_photos, encoded, files, fill, make_inputs
from benchmarks.steps import cost_of_parts, milliseconds_by_step
from ganscope.app.wording import duration_text
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import finish
from ganscope.engines.problems import NotInstalled
from ganscope.engines.registry import ENGINES
from ganscope.trainers.data.dataset import list_folder
from ganscope.trainers.presets import PRESETS, Recipe
from ganscope.trainers.spectrum.estimate import estimate_seconds

_ALL = ",".join(ENGINES)
# For each input: how many files the papers' pipeline gets, and how many a scan with all engines.
_COUNTS = {
    "256 px PNG": (96, 120),
    "1024 px faces": (64, 60),
    "12 MP JPEG": (12, 50),
    "12 MP HEIC": (8, 50),
    "Group photo, 12 faces": (12, 8),
    "720p video, 8 s": (2, 12),
}


def scan_rate(paths: list[Path], engines: str, jobs: int | None = None) -> float:
    """Files a second once the workers have started: from the first fifth of the records to the last."""
    command = [
        *GANSCOPE,
        "scan",
        *paths,
        "--engines",
        engines,
        "--format",
        "jsonl",
        "--jobs",
        str(jobs or default_jobs()),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        times = [time.perf_counter() for _ in process.stdout]
    assert process.returncode == 0
    return steady_rate(times)


def throughput(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as root, closing(baselines.workers()) as pool:
        inputs = {kind: sorted(folder.iterdir()) for kind, folder in make_inputs(corpus, Path(root)).items()}
        baselines.rate(pool, partial(baselines.papers, faces=True), inputs["256 px PNG"][:64])

        def rates(paths: list[Path], few: int, heavy: int) -> list[float]:
            return [
                baselines.rate(pool, baselines.floor, paths[: len(paths) // 2]),
                *(baselines.rate(pool, partial(baselines.papers, faces=faces), paths[:few]) for faces in (False, True)),
                scan_rate(paths, "spectrum"),
                scan_rate(paths[: max(3 * few, 36)], "spectrum,landmarks"),
                scan_rate(paths[:heavy], _ALL),
                window_benchmarks().scan_rate(paths[:heavy]),
            ]

        def measure(kind: str, paths: list[Path]) -> list[str]:
            rounds = [rates(paths, *_COUNTS[kind]) for _ in range(ROUNDS)]
            floor, spectral, with_faces, fast, *slower = map(median, zip(*rounds, strict=True))
            return [
                kind, f"{floor:.1f}", f"{spectral:.1f}", f"{with_faces:.2f}",
                f"{fast:.1f} ({fast / spectral:.1f}×)",
                *(f"{rate:.2f} ({rate / with_faces:.1f}×)" for rate in slower),
            ]  # fmt: skip

        header = (
            "Input",
            "Floor",
            "Papers",
            "Papers with dlib",
            "`spectrum`",
            "`spectrum,landmarks`",
            "All engines",
            "All, in the window",
        )
        print_table("Files a second", header, (measure(kind, paths) for kind, paths in inputs.items()))


def near_the_floor(corpus: Path) -> None:
    """In `throughput` the floor gets through its large photos in a second, which is too short to judge this gap."""
    with tempfile.TemporaryDirectory() as root, closing(baselines.workers()) as pool:
        paths = sorted(fill(Path(root) / "camera", map(Path.read_bytes, camera_photos(corpus)), 256, ".jpg").iterdir())
        rounds = [(baselines.rate(pool, baselines.floor, paths), scan_rate(paths, "spectrum")) for _ in range(ROUNDS)]
    floor, fast = map(median, zip(*rounds, strict=True))
    row = (f"{floor:.1f}", f"{fast:.1f}", f"{floor / fast:.2f}×")
    print_table("Files a second, 256 JPEGs of 12 MP", ("Floor", "`spectrum`", "The floor's time"), [row])


@contextmanager
def on_one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def cores(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as root:
        paths = sorted(
            fill(
                Path(root) / "small", map(Path.read_bytes, files(corpus, "*/cyclegan-layla*/*.png")), 1000, ".png"
            ).iterdir()
        )
        rows = []
        for engines, some in (("spectrum", paths), (_ALL, paths[:200])):
            rounds = []
            for _ in range(ROUNDS):
                with on_one_core():
                    alone = scan_rate(some, engines, jobs=1)
                rounds.append((alone, scan_rate(some, engines, jobs=2)))
            one, two = map(median, zip(*rounds, strict=True))
            rows.append((engines, f"{one:.0f}", f"{two:.0f}", f"{two / one:.2f}×"))
    print_table("Files a second by cores, 256 px PNG", ("Engines", "1 core", "2 cores", "Gain"), rows)


def scale(corpus: Path) -> None:
    scenes = [Image.open(path).convert("RGB") for path in files(corpus, "real/bsds500/*")[:50]]
    tiles = [encoded(scene.crop((64, 64, 192, 192)), "JPEG") for scene in scenes]
    with tempfile.TemporaryDirectory() as name:
        root, rows = Path(name), []

        def add(what: str, *arguments: object) -> None:
            seconds, megabytes = measured_run("scan", *arguments)
            rows.append((what, f"{seconds:.1f}", f"{megabytes:.0f}"))

        for megapixels, size in (
            ("0.07", (256, 256)),
            ("12", (4000, 3000)),
            ("120", (12_650, 9490)),
            ("200", (16_320, 12_240)),
        ):
            scenes[0].resize(size).save(root / "one.jpg", quality=90)
            add(f"One {megapixels} MP JPEG, all engines", root / "one.jpg")
        for count in (1000, 100_000):
            folder = fill(root / str(count), tiles, count, ".jpg")
            add(
                f"{count:,} JPEGs of 128 px into a case, `spectrum`",
                folder,
                "--engines",
                "spectrum",
                "--case",
                root / f"{count}.ganscope",
            )
        print_table("Whole commands", ("Scan", "Seconds", "Peak MB, all processes"), rows)
        window_benchmarks().large_case(root / "100000.ganscope")


def presets(corpus: Path) -> None:
    """`quick` is run. The others take too long, so theirs is the wizard's estimate from timed steps."""
    with tempfile.TemporaryDirectory() as root:
        seconds, megabytes = measured_run(
            "train", "simulator", SUMMER_PHOTOS, "--out", Path(root) / "quick.safetensors"
        )
        with closing(baselines.workers()) as others:
            for _ in range(others.size):
                others.submit(baselines.keep_a_core_busy)
            crowded, _ = measured_run("train", "simulator", SUMMER_PHOTOS, "--out", Path(root) / "busy.safetensors")

    def estimate(recipe: Recipe) -> str:
        try:
            return duration_text(finish(estimate_seconds(list_folder(SUMMER_PHOTOS, fake=False), recipe, "auto"))[0])
        except NotInstalled as missing:
            return str(missing)

    rows = (
        (
            name,
            f"{seconds / 60:.1f} min, {megabytes:.0f} MB" if name == "quick" else "",
            f"{crowded / 60:.1f} min" if name == "quick" else "",
            estimate(recipe),
        )
        for name, recipe in PRESETS.items()
    )
    print_table("Training on 250 photos", ("Preset", "Run", "With every core in use", "Estimated"), rows)


if __name__ == "__main__":
    run_parts(
        __doc__,
        {
            "throughput": throughput,
            "plain": side_by_side.beside_a_plain_detector,
            "gpu": side_by_side.gpu,
            "files": features.one_file,
            "case": features.case_commands,
            "floor": near_the_floor,
            "steps": milliseconds_by_step,
            "parts": cost_of_parts,
            "cores": cores,
            "window": lambda corpus: window_benchmarks().responsiveness(corpus),
            "scale": scale,
            "presets": presets,
        },
    )
