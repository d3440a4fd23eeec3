"""Where analysis runs: in processes of its own, so that a decoder's crash or hang costs one file and no more."""

import multiprocessing
import os
import sys
from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

import pebble

from ganscope.app.scanning.worker import analyse_files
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


def let_new_processes_keep_memory() -> None:
    """Left alone, glibc returns each picture's memory to the kernel and faults it in again for the next."""
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(192 << 20))


class LocalPool:
    crashes: tuple[type[Exception], ...] = (pebble.ProcessExpired,)

    def __init__(self, jobs: int, yield_to_window: bool = False) -> None:
        self.size = jobs
        let_new_processes_keep_memory()
        context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
        # Forked workers share one copy of torch, and a crashed one is replaced at once.
        context.set_forkserver_preload(["ganscope.engines.analysis", "ganscope.app.scanning.pools"])
        self._pool = pebble.ProcessPool(jobs, initializer=_start_worker, initargs=[yield_to_window], context=context)

    def submit(self, settings: Settings, paths: list[str], case: Path | None, seconds: float) -> Future[list[Record]]:
        return self._pool.schedule(analyse_files, [settings, paths, case], timeout=seconds)

    def close(self) -> None:
        self._pool.stop()
        self._pool.join()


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


def _start_worker(yield_to_window: bool) -> None:
    if yield_to_window and sys.platform != "win32":
        os.nice(10)
