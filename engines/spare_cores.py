"""Cores that a worker may borrow while the others are idle, so that one dropped file need not wait for one core.

Each piece of work still runs on a single thread, so no result depends on their number.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from ganscope.engines.jobs.progress import Answer

Item = TypeVar("Item")
# Each thread keeps some tens of megabytes.
_MOST_CORES = 8
_cores = ContextVar("cores", default=1)


@contextmanager
def using(cores: int) -> Iterator[None]:
    before = _cores.set(min(cores, _MOST_CORES))
    try:
        yield
    finally:
        _cores.reset(before)


def side_by_side(function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """The answers in order. For work that releases the interpreter lock."""
    cores = min(_cores.get(), len(items))
    if cores <= 1:
        return list(map(function, items))
    shares = list(_threads().map(lambda first: list(map(function, items[first::cores])), range(cores)))
    return [shares[number % cores][number // cores] for number in range(len(items))]


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_CORES, "spare-core")
