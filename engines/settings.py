"""What a scan is asked to do. Free of torch, so that the window can hold and compare it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

from ganscope.engines.models.downloads import BACKBONE, DOWNLOADS
from ganscope.engines.models.file import Model, ModelKind
from ganscope.engines.models.store import models_in_use
from ganscope.engines.record import EngineName, ModelUsed
from ganscope.engines.registry import ENGINES

DEVICES = ("auto", "cpu", "cuda", "mps")


@cache
def software_version() -> str:
    return version("ganscope")


@dataclass(frozen=True)
class Settings:
    models: tuple[Model, ...]
    engines: tuple[EngineName, ...] = tuple(ENGINES)
    device: str = "auto"
    missing: tuple[str, ...] = ()

    @classmethod
    def current(
        cls, engines: Iterable[str] = ENGINES, overrides: Iterable[Path] = (), device: str = "auto"
    ) -> "Settings":
        models = models_in_use(overrides)
        chosen = tuple(engine for engine in ENGINES if engine in engines)
        needed = {"landmarks": models["landmarks"].card.locator, "backbone": BACKBONE}
        names = (needed.get(engine) for engine in chosen)
        missing = tuple(name for name in names if name in DOWNLOADS and not DOWNLOADS[name].find())
        return cls(tuple(models.values()), chosen, device, missing)

    @property
    def by_kind(self) -> dict[ModelKind, Model]:
        return {model.card.kind: model for model in self.models}

    @property
    def used(self) -> list[ModelUsed]:
        return [model.used for model in self.models if model.card.kind in (*self.engines, "fusion")]

    @cached_property
    def quick(self) -> "Settings":
        """The fast engine alone, whose results fill the window's list while the slower ones catch up."""
        if "spectrum" not in self.engines or len(self.engines) == 1:
            return self
        return replace(self, engines=("spectrum",), missing=())

    @cached_property
    def key(self) -> str:
        """Equal for two scans exactly when one's results stand for the other's."""
        parts = (software_version(), *self.engines, *self.missing, *(model.sha256 for model in self.used))
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]
