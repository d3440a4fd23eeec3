"""The rows that heads learn from: their folds, and their weights for each kind of generator."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.models.card import GAN
from ganscope.engines.models.held_back import KINDS, HeldBack
from ganscope.engines.problems import Problem
from ganscope.trainers.calibration.examining import describe_rows
from ganscope.trainers.data.dataset import Sample, of_kinds, split
from ganscope.trainers.data.handling import FACE, variant_count, variant_names
from ganscope.trainers.data.weights import balancing_weights, source_weights
from ganscope.trainers.heads.extraction import Extractor, Features, extract
from ganscope.trainers.run import Run
from ganscope.trainers.simulators.pairs import PAIRS, autoencoder_pairs

FOLDS = 5
# The fold of rows that no head learns from.
HELD_OUT = -1
LEAST_PICTURES = 10
_PAIRS_SHARE = 0.08
_SIZES = (321, 700)


class Labels(NamedTuple):
    """Of some rows. `weights` has a column for each of a head's outputs, and so may `fake`."""

    fake: np.ndarray
    folds: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Examples:
    features: Features
    count: int

    @cached_property
    def rows(self) -> HeldBack:
        return describe_rows(self.features.described)

    @cached_property
    def samples(self) -> list[Sample]:
        return [sample for sample, _, _ in self.features.described]

    @cached_property
    def is_pair(self) -> np.ndarray:
        return np.array([sample.family == PAIRS for sample in self.samples])

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        collected = self.rows.kind[~self.is_pair & (self.folds != HELD_OUT)]
        if collected.all() or not collected.any():
            raise Problem("Training needs usable images of both classes.")
        return tuple(KINDS[number] for number in np.unique(collected) if number)

    @cached_property
    def by_group(self) -> bool:
        """Whole groups of sources are left out where each class has enough of them, and single pictures otherwise."""
        groups = {(sample.group, sample.fake and sample.kind) for sample in self.samples if sample.family != PAIRS}
        return min(Counter(label for _, label in groups).values()) >= FOLDS

    @cached_property
    def folds(self) -> np.ndarray:
        folds = _folds_of_groups(self.samples, self.rows.kind) if self.by_group else self.rows.key % FOLDS
        return np.where(self.rows.unseen_source, HELD_OUT, folds)

    def labels(self, among: np.ndarray) -> Labels:
        return Labels(self.rows.fake[among], self.folds[among], self.weights(among))

    def weights(self, among: np.ndarray) -> np.ndarray:
        """A column a kind for the rows `among`, in which size and encoding say nothing about the label."""
        rows, pairs = self.rows.rows(among), self.is_pair[among]
        strata = rows.regime.astype(int) * 3 + np.digitize(self.features.column("side")[among], _SIZES)
        columns = np.zeros((len(pairs), len(self.kinds)))
        for column, kind in zip(columns.T, self.kinds, strict=True):
            used = ~pairs & np.isin(rows.kind, (0, KINDS.index(kind)))
            if 0 < rows.fake[used].sum() < used.sum():
                column[used] = balancing_weights(rows.fake[used], strata[used], _even_weights(rows.rows(used)))
                if kind != GAN and pairs.any():
                    column[pairs] = _PAIRS_SHARE / pairs.sum()
        return columns

    def held_back(self, logits: dict[str, np.ndarray]) -> HeldBack:
        """With each row's logits from heads that never saw it, for the variants that calibration uses."""
        kept = [
            sample.family != PAIRS and (variant == FACE or variant in variant_names(sample, self.count))
            for sample, variant, _ in self.features.described
        ]
        logits = {signal: column.astype(np.float16) for signal, column in logits.items()}
        return replace(self.rows, unseen_source=self.rows.unseen_source | self.by_group, logits=logits).rows(
            np.array(kept)
        )

    @property
    def trained(self) -> list[Sample]:
        return list({sample for sample in self.samples if sample.family != PAIRS and not sample.unseen_source})


def gather_examples(samples: list[Sample], run: Run, extractor: Extractor) -> Work[Examples]:
    samples = of_kinds(samples, run.kinds)
    held_out = {sample.key for sample in split(samples, run.hold_out)[1] if sample.unseen_source}
    samples = [
        replace(sample, unseen_source=sample.key in held_out)
        for sample in samples
        if sample.key in held_out or sample.source not in run.hold_out
    ]
    fakes = sum(sample.fake for sample in samples)
    if min(fakes, len(samples) - fakes) < LEAST_PICTURES:
        raise Problem(f"Training needs at least {LEAST_PICTURES} images of each class.")
    device, folder, count = choose_device(run.device), run.features_folder(), variant_count(len(samples))
    if run.pairs:
        samples += yield from as_part(autoencoder_pairs(folder, samples, run.pairs, device), 0, 0.3)
    extracting = extract(folder, samples, count, extractor, device)
    return Examples((yield from as_part(extracting, 0.3 if run.pairs else 0, 1)), count)


def _even_weights(rows: HeldBack) -> np.ndarray:
    """A small family, such as real art, weighs more than its numbers: it is where false alarms come from."""
    weights = source_weights(rows.source, rows.fake, rows.key)
    family = rows.family.astype(int) * 2 + rows.fake
    return weights / np.cbrt(np.bincount(family, weights)[family])


def _folds_of_groups(samples: list[Sample], kinds: np.ndarray) -> np.ndarray:
    """The largest group first, each into the fold that has least of what it holds."""
    _, groups = np.unique([sample.group for sample in samples], return_inverse=True)
    shares = np.zeros((groups.max() + 1, len(KINDS)))
    np.add.at(shares, (groups, kinds), 1 / np.bincount(kinds)[kinds])
    filled, fold_of = np.zeros((FOLDS, len(KINDS))), np.zeros(len(shares), int)
    for group in np.argsort(-shares.sum(axis=1), kind="stable"):
        fold_of[group] = (filled @ shares[group]).argmin()
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]
