"""The events that long work yields, which a progress bar and a wizard page both consume."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

Answer = TypeVar("Answer")


@dataclass
class Progress:
    stage: str
    done: int
    total: int
    losses: dict[str, float] = field(default_factory=dict)
    preview: tuple[np.ndarray, np.ndarray] | None = None
    overall: float | None = None

    @property
    def share(self) -> float:
        """How much of the whole job is done."""
        return self.done / max(self.total, 1) if self.overall is None else self.overall


Work = Generator[Progress, None, Answer]


def finish(work: Work[Answer], report: Callable[[Progress], object] = lambda _: None) -> Answer:
    while True:
        try:
            report(next(work))
        except StopIteration as stop:
            return stop.value


def as_part(work: Work[Answer], start: float, end: float) -> Work[Answer]:
    """Report `work` as the stretch from `start` to `end` of a longer job."""
    while True:
        try:
            event = next(work)
        except StopIteration as stop:
            return stop.value
        yield replace(event, overall=start + (end - start) * event.share)
