"""Where analysis runs: in processes of its own, so that a decoder's crash or hang costs one file and no more."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

from ganscope.app.scanning import worker
from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.owner import OpenDevice, open_gpu
from ganscope.engines.jobs.progress import Answer
from ganscope.engines.jobs.scoring_workers import ScoringWorkers
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings
from ganscope.resources import RESOURCES

PATIENCE_SECONDS = 300.0
_SLOWEST_BYTES_A_SECOND = 10e6
# The others load their models when there is work for them, so that an idle window holds little memory.
_WARMED = 2


class Pool(Protocol):
    sees_the_case: bool

    @property
    def size(self) -> int: ...

    @property
    def fallback(self) -> str | None: ...

    def submit(
        self,
        function: Callable[..., Answer],
        settings: Settings,
        *arguments: object,
        seconds: float | None = None,
        urgent: bool = False,
        pictures: int = 1,
    ) -> Future[Answer]: ...

    def close(self) -> None: ...


def seconds_allowed(size: int) -> float:
    return PATIENCE_SECONDS + size / _SLOWEST_BYTES_A_SECOND


class LocalPool(ScoringWorkers):
    sees_the_case = True

    def __init__(self, jobs: int, yield_to_window: bool = False, open_device: OpenDevice = open_gpu) -> None:
        # No decoder, whatever it loads and whenever, is to find the evidence in its current folder.
        setup = Setup(["ganscope.engines.analysis", worker.__name__], yield_to_window, leaves_the_folder=True)
        super().__init__(jobs, setup, open_device)

    def warm_up(self, settings: Settings) -> None:
        """Returns at once. A cleared face and an undecided photo make a worker load all that it may need."""
        samples = [str(RESOURCES / "samples" / f"{name}-photo.png") for name in ("astronaut", "cat")]
        for _ in range(min(self.size, _WARMED)):
            self.submit(worker.analyse_files, settings, samples, seconds=PATIENCE_SECONDS)

    def judge_region(
        self, settings: Settings, path: str, sha256: str, box: tuple[int, int, int, int], seconds: float | None = None
    ) -> Future[Record]:
        """Ahead of the queue. `seconds` is the place in a video."""
        region = path, sha256, box, seconds
        return self.submit(worker.analyse_region, settings, *region, seconds=PATIENCE_SECONDS, urgent=True)
