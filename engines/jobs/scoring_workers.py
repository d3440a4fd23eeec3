"""Workers that decode and prepare on every core, with one more process for the GPU where that is faster."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from ganscope.engines.jobs.child import Child, Crashed, Hung
from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.owner import Address, GaveUp, OpenDevice, open_gpu, own
from ganscope.engines.jobs.progress import Answer
from ganscope.engines.jobs.scorer import OwnerLost, Route, call_by
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings

# An owner that dies is started again with the next limit, and after the last the CPU takes over.
_LARGEST_BATCHES = (64, 8, 1)
# A worker is idle while the owner has its batch, so a second one keeps its core busy.
_WORKERS_A_JOB_WITH_AN_OWNER = 2
# A core judges about this many pictures in the time that a GPU takes to start.
PICTURES_A_JOB_WORTH_A_GPU = 32


class ScoringWorkers:
    """The functions that these run get their scorer from `worker_scorer`."""

    def __init__(self, jobs: int, setup: Setup, open_device: OpenDevice = open_gpu) -> None:
        self._jobs, self._open_device = jobs, open_device
        self._workers = Workers(jobs, setup._replace(preload=["ganscope.engines.examiner", *setup.preload]))
        self._owners: dict[str, _Supervisor] = {}

    @property
    def size(self) -> int:
        return self._workers.size

    @property
    def fallback(self) -> str | None:
        """A sentence for the user, once the CPU is doing work that was meant for the GPU."""
        causes = [route.cause for owner in list(self._owners.values()) if (route := owner.route) and route.cause]
        return f"The CPU took over, because {causes[0].rstrip('.')}." if causes else None

    def submit(
        self,
        function: Callable[..., Answer],
        settings: Settings,
        *arguments: object,
        seconds: float | None = None,
        urgent: bool = False,
        pictures: int = 1,
    ) -> Future[Answer]:
        """Call `function(settings, *arguments)`. By `pictures`, the size of the whole job, `auto` chooses the device.

        A job too small for all workers lends their cores to those that it uses.
        """
        owner = self._owner_for(settings, pictures)
        calling = partial(self._call, owner, function, (settings, *arguments), seconds, pictures)
        return self._workers.in_turn(calling, urgent)

    def close(self) -> None:
        self._workers.close()
        for owner in self._owners.values():
            owner.stop()

    def _owner_for(self, settings: Settings, pictures: int) -> "_Supervisor | None":
        if settings.device == "cpu":
            return None
        if settings.device == "auto":
            worth_starting = pictures >= PICTURES_A_JOB_WORTH_A_GPU * self._jobs
            if not (settings.heavy and (worth_starting or "auto" in self._owners)):
                return None
        start = partial(self._workers.launcher.start, own, self._open_device, settings.device)
        return self._owners.setdefault(settings.device, _Supervisor(start))

    def _call(
        self,
        owner: "_Supervisor | None",
        function: Callable[..., Answer],
        arguments: tuple[object, ...],
        seconds: float | None,
        pictures: int,
    ) -> Answer:
        while True:
            route = owner.find_route() if owner else Route()
            if owner:
                self._workers.resize(self._jobs * _WORKERS_A_JOB_WITH_AN_OWNER if route.owner else self._jobs)
            cores = max(1, self._jobs // max(pictures, self._workers.turns))
            try:
                return self._workers.call(call_by, route, cores, function, *arguments, seconds=seconds)
            except OwnerLost:
                assert owner
                owner.report_loss(route)


class _Supervisor:
    """Starts a device's owner when it is first needed, and again when it is lost."""

    def __init__(self, start: Callable[[int], Child]) -> None:
        self.route: Route | None = None
        self._start = start
        self._child: Child | None = None
        self._largest_batches = iter(_LARGEST_BATCHES)
        self._lock = threading.Lock()

    def find_route(self) -> Route:
        with self._lock:
            while self.route is None:
                self.route = self._start_next()
            return self.route

    def report_loss(self, route: Route) -> None:
        with self._lock:
            if route == self.route:
                self.route = None
                # A Problem is with a model, and the CPU will come upon it too.
                with suppress(Problem):
                    self.route = self._hear(seconds=1)
                self.stop()

    def stop(self) -> None:
        if self._child:
            self._child.stop()

    def _start_next(self) -> Route | None:
        largest_batch = next(self._largest_batches, None)
        if largest_batch is None:
            return Route(cause="the GPU's process kept failing")
        self._child = self._start(largest_batch)
        try:
            return self._hear()
        except Problem:
            # The device is not there, which every call must be told.
            self._largest_batches = iter(_LARGEST_BATCHES)
            raise

    def _hear(self, seconds: float = 100) -> Route | None:
        assert self._child
        try:
            message: Address | GaveUp | None = self._child.receive(seconds)
        except (Crashed, Hung):
            self.stop()
            return None
        return Route(cause=message.cause) if isinstance(message, GaveUp) else Route(message)
