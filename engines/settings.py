"""What a scan is asked to do. Free of torch, so that the window can hold and compare it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

from ganscope.engines.description import Description
from ganscope.engines.models.card import FUSION, ModelKind
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import Model
from ganscope.engines.models.store import models_in_use
from ganscope.engines.record import EngineName, ModelUsed
from ganscope.engines.registry import ENGINES
from ganscope.engines.verdict.calibration import Calibration

DEVICES = ("auto", "cpu", "cuda", "mps")


@cache
def software_version() -> str:
    return version("ganscope")


@dataclass(frozen=True)
class Settings:
    """It carries the engines' descriptions, so a worker needs no registry of its own."""

    models: tuple[Model, ...]
    known_engines: tuple[Description, ...]
    engines: tuple[EngineName, ...]
    device: str = "auto"
    missing: tuple[str, ...] = ()

    @classmethod
    def current(
        cls, engines: Iterable[str] | None = None, overrides: Iterable[Path] = (), device: str = "auto"
    ) -> "Settings":
        models = models_in_use(overrides)
        chosen = tuple(name for name in ENGINES if engines is None or name in engines)
        needed = (name for engine in chosen for name in ENGINES[engine].downloads(models[engine].card))
        missing = tuple(name for name in needed if name in DOWNLOADS and not DOWNLOADS[name].find())
        return cls(tuple(models.values()), tuple(ENGINES.values()), chosen, device, missing)

    def __getstate__(self) -> dict[str, object]:
        """Without what is cached, which is far larger."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def by_kind(self) -> dict[ModelKind, Model]:
        return {model.card.kind: model for model in self.models}

    def description(self, engine: EngineName) -> Description:
        return next(one for one in self.known_engines if one.name == engine)

    def missing_for(self, engine: EngineName) -> list[str]:
        return [name for name in self.description(engine).downloads(self.by_kind[engine].card) if name in self.missing]

    @property
    def running(self) -> list[EngineName]:
        """The chosen engines that have all of their pretrained files."""
        return [engine for engine in self.engines if not self.missing_for(engine)]

    @cached_property
    def heavy(self) -> list[EngineName]:
        """The running engines whose networks take far longer than decoding does."""
        return [engine for engine in self.running if self.description(engine).heavy(self.by_kind[engine].card)]

    @property
    def used(self) -> list[ModelUsed]:
        return [self.by_kind[kind].used for kind in (*self.running, FUSION)]

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.of([self.by_kind[engine] for engine in self.running], self.by_kind[FUSION])

    @cached_property
    def quick(self) -> "Settings":
        """The fast engines alone, whose results fill the window's list while the slower ones catch up."""
        fast = tuple(engine for engine in self.engines if self.description(engine).quick)
        return self if fast in ((), self.engines) else replace(self, engines=fast, missing=())

    @cached_property
    def key(self) -> str:
        """Equal for two scans exactly when one's results stand for the other's."""
        parts = (software_version(), *self.engines, *self.missing, *(model.sha256 for model in self.used))
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
