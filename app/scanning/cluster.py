"""A pool on other machines."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from cachetools import cached

from ganscope.app.scanning.pools import LocalPool
from ganscope.engines.jobs.child import Crashed
from ganscope.engines.jobs.progress import Answer
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings


class ClusterPool:
    """A Dask cluster whose workers see the evidence and the models at the same paths as this machine."""

    # SQLite must not be shared over a network.
    sees_the_case = False
    # Each machine falls back by itself, and its records say so.
    fallback = None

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
        self._killed = distributed.KilledWorker
        self.size: int = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)

    def submit(
        self,
        function: Callable[..., Answer],
        settings: Settings,
        *arguments: object,
        seconds: float | None = None,
        urgent: bool = False,
        pictures: int = 1,
    ) -> Future[Answer]:
        answer: Future[Answer] = Future()
        # As one callable, since Dask would look through the arguments for keys and tasks of its own.
        call = partial(_call_locally, function, settings, arguments, seconds, pictures / self.size)
        self._executor.submit(call).add_done_callback(partial(self._pass_on, answer))
        return answer

    def close(self) -> None:
        self._client.close()

    def _pass_on(self, answer: Future[Answer], remote: Future[Answer]) -> None:
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(remote.result())
            except Exception as error:
                answer.set_exception(Crashed() if isinstance(error, self._killed) else error)


def _call_locally(
    function: Callable[..., Answer],
    settings: Settings,
    arguments: tuple[object, ...],
    seconds: float | None,
    pictures_a_thread: float,
) -> Answer:
    """Dask cannot stop a thread, so its worker has the work done in a process that can be stopped."""
    import distributed

    threads = distributed.get_worker().state.nthreads
    pictures = round(pictures_a_thread * threads)
    return _local_pool(threads).submit(function, settings, *arguments, seconds=seconds, pictures=pictures).result()


@cached({}, lock=threading.Lock())
def _local_pool(threads: int) -> LocalPool:
    return LocalPool(threads)
