"""What every training run has: an output, a seed, checkpoints and a card."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ganscope.engines.models.file import Arrays, Card, Model, ModelKind, Rule, write_model
from ganscope.trainers.data.dataset import Sample, describe, fingerprint

UNKNOWN_TERMS = "Those of the training images."


@dataclass(frozen=True)
class Run:
    out: Path
    command: str
    name: str | None = None
    seed: int = 0
    device: str = "auto"
    hold_out: tuple[str, ...] = ()
    terms: str = UNKNOWN_TERMS
    keep_checkpoints: bool = False

    @property
    def work_folder(self) -> Path:
        return self.out.with_name(f"{self.out.name}.work")

    def checkpoints(self, samples: list[Sample], *settings: object) -> Path:
        return self.work_folder / fingerprint(samples, self.seed, *settings)

    def card(self, kind: ModelKind, samples: list[Sample], rules: list[Rule]) -> Card:
        return Card(
            kind=kind,
            name=self.name or self.out.stem,
            calibration=rules,
            command=self.command,
            seed=self.seed,
            data=describe(samples),
            terms=self.terms,
        )

    def save(self, card: Card, arrays: Arrays) -> Model:
        model = write_model(self.out, card, arrays)
        if not self.keep_checkpoints and self.work_folder.exists():
            shutil.rmtree(self.work_folder)
        return model
