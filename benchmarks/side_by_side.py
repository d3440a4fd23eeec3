"""The scan beside a plain detector, and on the cores beside the GPU. Starting the workers is timed apart."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from statistics import median

import msgspec
from PIL import ImageOps

from benchmarks import baselines
from benchmarks.common import ROUNDS, print_table, steady_rate
from benchmarks.inputs import encoded, fill
from ganscope.app.scanning.ordered import scan_in_order
from ganscope.app.scanning.pools import LocalPool
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.walk import walk
from ganscope.engines.settings import Settings

_SECONDS = 3
_FILES_A_CORE = 400
_FILES_A_ROUND = 64
_WARM_UP_FILES_A_CORE = 6


def _pictures_in(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png", ".webp"))
    Random(0).shuffle(paths)
    return paths


def _arrivals(paths: list[Path], settings: Settings, pool: LocalPool, devices: set[str | None]) -> Iterator[float]:
    """When each record was ready to print."""
    with closing(scan_in_order(walk(paths), settings, pool)) as records:
        for record in records:
            assert record.verdict, record.error
            msgspec.json.encode(record)
            devices.add(record.device)
            yield time.perf_counter()


def beside_a_plain_detector(corpus: Path) -> None:
    """Each round has files of its own, since a worker remembers what it has judged."""
    paths, settings, jobs = _pictures_in(corpus / "test"), Settings.current(device="cpu"), default_jobs()
    rounds = []
    with closing(LocalPool(jobs)) as pool, closing(baselines.workers()) as workers:
        for number in range(1 + ROUNDS):
            some = paths[number * _FILES_A_ROUND :][:_FILES_A_ROUND]
            plain = baselines.rate(workers, baselines.plain_detector, some, batch=1)
            start = time.perf_counter()
            rounds.append((plain, len(some) / (max(_arrivals(some, settings, pool, set())) - start)))
    # The first round loads the networks.
    plain, ours = map(median, zip(*rounds[1:], strict=True))
    header = ("Decode, then ViT-B/14 in float32", "Default scan", "Ratio")
    print_table(
        f"Files a second on {jobs} cores, `test`", header, [(f"{plain:.2f}", f"{ours:.2f}", f"{ours / plain:.2f}×")]
    )


def gpu(corpus: Path) -> None:
    """Its inputs are made from any pictures under `corpus`. Without an NVIDIA GPU it measures the rest."""
    jobs, idle_megabytes = default_jobs(), _gpu_megabytes()
    kinds = ("cpu",) if idle_megabytes is None else ("cpu", "cuda")
    sources = [load_picture(path).image for path in _pictures_in(corpus)[:16]]
    warm_up = _WARM_UP_FILES_A_CORE * jobs
    devices: set[str | None] = set()
    starts = []
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        workers = stack.enter_context(closing(baselines.workers()))
        pools = {kind: stack.enter_context(closing(LocalPool(jobs))) for kind in kinds}

        def made(side: int, format: str) -> list[Path]:
            contents = [encoded(ImageOps.fit(image, (side, side)), format, quality=90) for image in sources]
            return sorted(fill(Path(root) / str(side), contents, _FILES_A_CORE * jobs, f".{format}").iterdir())

        def scan_rate(paths: list[Path], engines: list[str] | None, kind: str) -> float:
            settings, start = Settings.current(engines, device=kind), time.perf_counter()
            starts.append(max(_arrivals(paths[:warm_up], settings, pools[kind], devices)) - start)
            times = []
            with closing(_arrivals(paths[warm_up:], settings, pools[kind], devices)) as arrivals:
                for arrival in arrivals:
                    times.append(arrival)
                    if arrival - times[0] > _SECONDS and len(times) > warm_up:
                        break
            return steady_rate(times)

        def floor_rate(paths: list[Path]) -> float:
            baselines.rate(workers, baselines.floor, paths[:warm_up])
            return baselines.rate(workers, baselines.floor, paths)

        def measure(name: str, paths: list[Path], floor: float, engines: list[str] | None) -> list[str]:
            cores, *on_gpu = (scan_rate(paths, engines, kind) for kind in kinds)
            gains = [f"{rate:.0f} ({rate / cores:.1f}× the cores, {rate / floor:.0%} of the floor)" for rate in on_gpu]
            return [name, f"{floor:.0f}", f"{cores:.1f}", *(gains or ["none"])]

        small, large = made(256, "png"), made(1024, "jpeg")
        # These come first: a scan that is cut short keeps the cores busy a little longer.
        small_floor, large_floor = floor_rate(small), floor_rate(large)
        cases = (
            ("All engines, 256 px PNG", small, small_floor, None),
            ("All engines, 1024 px JPEG", large, large_floor, None),
            ("`spectrum`, 256 px PNG", small, small_floor, ["spectrum"]),
        )
        print_table("Files a second", ("Scan", "Floor", f"{jobs} cores", "GPU"), (measure(*one) for one in cases))
        print(f"\nThe records' devices: {', '.join(sorted(map(str, devices)))}.")
        for kind, seconds in zip(kinds, starts, strict=False):
            print(f"Starting on {kind} and judging {warm_up} files took {seconds:.1f} s.")
        if idle_megabytes is not None:
            print(f"The scans hold {_gpu_megabytes() - idle_megabytes} MB of the GPU's memory.")


def _gpu_megabytes() -> int | None:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query)) if shutil.which("nvidia-smi") else None
