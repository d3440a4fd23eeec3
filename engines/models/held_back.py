"""An engine's logits on images that it did not train on. A model file keeps them, so engines can be joined later."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ganscope.engines.models.card import GAN, GENERATED, SIMULATED, TODAY
from ganscope.engines.models.file import Arrays, Model, prefixed, unprefixed

# The order is stored in model files.
KINDS = ("real", GENERATED, SIMULATED, GAN, TODAY)
_PREFIX = "held_back."


@dataclass(frozen=True)
class HeldBack:
    """One row for each picture and variant of it. A logit is NaN where its engine abstained.

    `kind` indexes `KINDS` and `regime` the record's `REGIMES`. Sources, families and generators are only numbered.
    """

    key: np.ndarray
    variant: np.ndarray
    source: np.ndarray
    family: np.ndarray
    generator: np.ndarray
    unseen_source: np.ndarray
    kind: np.ndarray
    regime: np.ndarray
    heavily_compressed: np.ndarray
    logits: dict[str, np.ndarray]

    @classmethod
    def of(cls, model: Model) -> "HeldBack":
        arrays = model.arrays()
        return cls.from_arrays(_from_format_1(arrays, model) if f"{_PREFIX}fake" in arrays else arrays)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "HeldBack":
        stored = unprefixed(_PREFIX, arrays)
        columns = {name: column for name, column in stored.items() if "." not in name}
        return cls(**columns, logits=unprefixed("logit.", stored))

    @property
    def fake(self) -> np.ndarray:
        return self.kind > 0

    @property
    def identity(self) -> np.ndarray:
        """Equal for the same variant of the same picture, in any model."""
        return self.key.astype(np.int64) << 7 | self.variant

    def judged_by(self, signals: Iterable[str]) -> np.ndarray:
        return reduce(np.logical_and, (np.isfinite(self.logits[one]) for one in signals), np.ones(len(self.key), bool))

    def arrays(self) -> Arrays:
        return prefixed(_PREFIX, self._columns() | prefixed("logit.", self.logits))

    def rows(self, chosen: np.ndarray) -> "HeldBack":
        logits = {signal: column[chosen] for signal, column in self.logits.items()}
        return HeldBack(**{name: column[chosen] for name, column in self._columns().items()}, logits=logits)

    def joined(self, other: "HeldBack") -> "HeldBack":
        """The rows that both have, with the logits of both."""
        return self.rows(np.isin(self.identity, other.identity)).with_logits_of(other)

    def with_logits_of(self, other: "HeldBack") -> "HeldBack":
        """These rows. On one that `other` lacks, its engine counts as abstaining."""
        _, ours, theirs = np.intersect1d(self.identity, other.identity, return_indices=True)
        added = {signal: np.full(len(self.key), np.nan, column.dtype) for signal, column in other.logits.items()}
        for signal, column in added.items():
            column[ours] = other.logits[signal][theirs]
        unseen = self.unseen_source.copy()
        unseen[ours] &= other.unseen_source[theirs]
        return replace(self, unseen_source=unseen, logits=self.logits | added)

    def _columns(self) -> Arrays:
        return {name: column for name, column in vars(self).items() if name != "logits"}


def _from_format_1(arrays: Arrays, model: Model) -> Arrays:
    stored = unprefixed(_PREFIX, arrays)
    kind = KINDS.index(SIMULATED if model.card.simulated_fakes_only else GENERATED)
    kept = {name: stored[name] for name in ("key", "variant", "source", "unseen_source", "regime")}
    unknown = np.zeros_like(stored["source"])
    added = {
        "family": unknown,
        "generator": unknown,
        "kind": np.where(stored["fake"], kind, 0).astype(np.uint8),
        "heavily_compressed": unknown.astype(bool),
        f"logit.{model.card.kind}": stored["logit"],
    }
    return prefixed(_PREFIX, kept | added)
