"""What every training run has: an output, a seed, checkpoints and a card."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ganscope.engines.models.card import Card, ModelKind
from ganscope.engines.models.file import Arrays, Model, write_model
from ganscope.engines.models.held_back import HeldBack
from ganscope.engines.outputs import claim_folder, guard_output
from ganscope.trainers.data.dataset import Sample, describe, fingerprint

UNKNOWN_TERMS = "Those of the training images."


@dataclass(frozen=True)
class Run:
    """`kinds` limits the fakes that it trains on. `pairs` is how many photos of a source the autoencoder may redraw."""

    out: Path
    command: str
    name: str | None = None
    seed: int = 0
    device: str = "auto"
    hold_out: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    features: Path | None = None
    pairs: int = 0
    terms: str = UNKNOWN_TERMS
    keep_checkpoints: bool = False

    @property
    def work_folder(self) -> Path:
        return self.out.with_name(f"{self.out.name}.work")

    def features_folder(self) -> Path:
        claim_folder(folder := self.features or self.work_folder)
        return folder

    def checkpoints(self, samples: list[Sample], *settings: object) -> Path:
        claim_folder(self.work_folder)
        return self.work_folder / fingerprint(samples, self.seed, *settings)

    def card(self, kind: ModelKind, samples: list[Sample], **more: object) -> Card:
        name = self.name or self.out.stem
        card = Card(
            kind=kind, name=name, command=self.command, seed=self.seed, data=describe(samples), terms=self.terms
        )
        return replace(card, **more)

    def draft(self, card: Card, arrays: Arrays) -> Model:
        """The model before its calibration or measurement, so that it can be run as a scan would run it."""
        claim_folder(self.work_folder)
        return write_model(self.work_folder / "draft.safetensors", card, arrays)

    def save_calibrated(self, card: Card, arrays: Arrays, trained: list[Sample], rows: HeldBack) -> Model:
        # SciPy takes a second to import, and the window imports this module.
        from ganscope.trainers.calibration.measuring import held_back_rates
        from ganscope.trainers.calibration.rules import calibrate

        card = replace(card, calibration=calibrate(rows), measured=held_back_rates(rows))
        keys = np.array(sorted(sample.key for sample in trained), np.int64)
        return self.save(card, arrays | rows.arrays() | {"trained.key": keys})

    def save(self, card: Card, arrays: Arrays) -> Model:
        guard_output(self.out, "model")
        model = write_model(self.out, card, arrays)
        if self.work_folder.exists() and not self.keep_checkpoints:
            claim_folder(self.work_folder)
            shutil.rmtree(self.work_folder)
        return model
