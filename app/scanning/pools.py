"""Where analysis runs: in processes of its own, so that a decoder's crash or hang costs one file and no more."""

from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from ganscope.app.scanning.worker import analyse_files
from ganscope.engines.jobs.child import Crashed, Hung
from ganscope.engines.jobs.launcher import Launcher
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings


class Pool(Protocol):
    size: int
    crashes: tuple[type[Exception], ...]

    def submit(
        self, settings: Settings, paths: list[str], case: Path | None, seconds: float
    ) -> Future[list[Record]]: ...

    def close(self) -> None: ...


class LocalPool:
    crashes: tuple[type[Exception], ...] = (Crashed, Hung)

    def __init__(self, jobs: int, yield_to_window: bool = False) -> None:
        self.size = jobs
        self._workers = Workers(
            jobs, Launcher(["ganscope.engines.analysis", "ganscope.app.scanning.worker"], yield_to_window)
        )

    def submit(self, settings: Settings, paths: list[str], case: Path | None, seconds: float) -> Future[list[Record]]:
        return self._workers.submit(analyse_files, settings, paths, case, seconds=seconds)

    def close(self) -> None:
        self._workers.close()


class ClusterPool:
    """A Dask cluster whose workers see the evidence and the models at the same paths as this machine."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Problem('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
            self._client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise Problem(f"No Dask scheduler with a worker answers at {address}: {error}") from error
        self.crashes: tuple[type[Exception], ...] = (distributed.KilledWorker,)
        self.size = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)

    def submit(self, settings: Settings, paths: list[str], case: Path | None, seconds: float) -> Future[list[Record]]:
        # The case stays on this machine: SQLite must not be shared over a network.
        return self._executor.submit(analyse_files, settings, paths)

    def close(self) -> None:
        self._client.close()
