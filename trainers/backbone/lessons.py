"""What teaching needs and gives. Free of torch, so that the window can hold it."""

from dataclasses import dataclass
from typing import NamedTuple

from ganscope.engines.models.file import Model
from ganscope.trainers.evaluation.results import Estimate

LEAST_EXAMPLES, LEAST_REALS = 50, 20


class Change(NamedTuple):
    """How many of `total` pictures are accused by the models in use, and with the taught head beside them."""

    before: int
    after: int
    total: int


@dataclass(frozen=True)
class Taught:
    """Each picture was judged by a head that was fitted without it."""

    model: Model
    detections: Change
    false_alarms: Change
    auroc_before: Estimate | None
    auroc_after: Estimate | None
    simulated: bool
