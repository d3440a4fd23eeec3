"""A worker's scorer, which passes each batch to the device's owner or scores it on the CPU, as its pool directs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from typing import TYPE_CHECKING, Any, NamedTuple

from ganscope.engines import spare_cores
from ganscope.engines.jobs.owner import Address
from ganscope.engines.jobs.progress import Answer
from ganscope.engines.jobs.shared import Outbox
from ganscope.engines.settings import Settings

if TYPE_CHECKING:
    from ganscope.engines.examiner import Scorer
    from ganscope.engines.finding import Finding

# Enough to load the networks from a cold disk, and less than a file is allowed, so that no decoder is blamed.
_OWNERS_SECONDS = 100


class Route(NamedTuple):
    """Where a call's batches go: to an owner, or else to the CPU, for a `cause` if the GPU was meant to have them."""

    owner: Address | None = None
    cause: str | None = None


class OwnerLost(BaseException):
    """No Exception, lest it be taken for a fault of the file: the pool makes the whole call again."""


_route: Route | None = None


def call_by(route: Route, cores: int, function: Callable[..., Answer], *arguments: object) -> Answer:
    global _route
    _route = route
    with spare_cores.using(cores):
        return function(*arguments)


def worker_scorer(settings: Settings) -> "Scorer":
    """Outside a pool of `ScoringWorkers`, it scores in this process, on the device that the settings name."""
    return _RoutedScorer(settings) if _route else _local_scorer(settings, settings.device)


def _local_scorer(settings: Settings, device: str) -> "Scorer":
    from ganscope.engines.examiner import LocalScorer  # The process that runs the pool imports no torch.

    return LocalScorer(settings, device)


class _RoutedScorer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._local = _local_scorer(settings, "cpu")
        self._remote: _RemoteScorer | None = None
        # An owner is one core for all workers. Beside a heavy engine, its time is too dear for what any core does quickly.
        self._kept_here = set(settings.running) - set(settings.heavy) if settings.heavy else set()

    @property
    def device(self) -> str:
        if _route and _route.cause:
            return f"{self._local.device} ({_route.cause})"
        return self._current().device

    def score(self, engine: str, batch: Sequence[Any]) -> "list[Finding]":
        return (self._local if engine in self._kept_here else self._current()).score(engine, batch)

    def _current(self) -> "Scorer":
        owner = _route.owner if _route else None
        if owner is None:
            return self._local
        if not (self._remote and self._remote.owner == owner):
            if self._remote:
                self._remote.close()
            self._remote = _RemoteScorer(owner, self._settings)
        return self._remote


class _RemoteScorer:
    def __init__(self, owner: Address, settings: Settings) -> None:
        self.owner = owner
        with _minding_the_owner(), ExitStack() as opened:
            self._connection = opened.enter_context(Client(owner.place, authkey=owner.key))
            self._outbox = opened.enter_context(closing(Outbox()))
            self._ask((settings, self._outbox.name))
            self._outbox.forget_name()
            self.close = opened.pop_all().close
        self.device = ""
        # An empty batch brings the device's name, which even the record of a picture that no engine can read gives.
        self.score("", [])

    def score(self, engine: str, batch: Sequence[Any]) -> "list[Finding]":
        with _minding_the_owner():
            self.device, findings = self._ask((engine, self._outbox.pack(list(batch))))
        return findings

    def _ask(self, message: object) -> Any:
        self._connection.send(message)
        if not self._connection.poll(_OWNERS_SECONDS):
            raise TimeoutError
        return self._connection.recv()


@contextmanager
def _minding_the_owner() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, AuthenticationError) as error:
        raise OwnerLost from error
