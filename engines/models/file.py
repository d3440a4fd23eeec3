"""The model file: one safetensors file with its arrays and a card. Reading it needs no torch and unpickles nothing."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from msgspec import Struct

from ganscope.engines.files import write_whole
from ganscope.engines.problems import Problem, explain
from ganscope.engines.record import EngineName, ErrorRates, ModelUsed, Regime

FORMAT_VERSION = 1
ModelKind = str
KINDS: tuple[ModelKind, ...] = ("spectrum", "landmarks", "backbone", "fusion")
Arrays = dict[str, np.ndarray]
_CARD_KEY = "ganscope"


class Rule(Struct):
    """Turns the logits of one set of engines, on one regime of pictures, into a log likelihood ratio."""

    regime: Regime
    weights: dict[EngineName, float]
    bias: float
    accuse_from: float
    clear_below: float
    rates: ErrorRates

    def log_ratio(self, logits: dict[EngineName, Any]) -> Any:
        return self.bias + sum(weight * logits[engine] for engine, weight in self.weights.items())


class Card(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    kind: ModelKind
    name: str
    preprocessing: dict[str, Any] = {}
    locator: str | None = None
    calibration: list[Rule] = []
    members: dict[EngineName, str] = {}
    simulators: list[dict[str, Any]] = []
    simulated_fakes_only: bool = False
    command: str
    seed: int
    data: str
    terms: str


@dataclass(frozen=True)
class Model:
    path: Path
    sha256: str
    card: Card

    @property
    def used(self) -> ModelUsed:
        return ModelUsed(self.card.name, self.sha256, self.card.kind)

    def arrays(self, prefix: str = "") -> Arrays:
        content = self.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise Problem(f"The model file {self.path} changed while it was in use.")
        arrays = safetensors.numpy.load(content)
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def write_model(path: Path, card: Card, arrays: Arrays) -> Model:
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    metadata = {_CARD_KEY: msgspec.json.encode(card).decode(), "checksum": _checksum(contiguous)}
    write_whole(path, safetensors.numpy.save(contiguous, metadata))
    return read_model(path)


def read_model(path: Path) -> Model:
    try:
        content = path.read_bytes()
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        if _CARD_KEY not in metadata:
            raise Problem(f"{path} is not a GANscope model: it has no model card.")
        version = msgspec.json.decode(metadata[_CARD_KEY], type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise Problem(f"{path} has model format {version}, from a newer GANscope. Upgrade to use it.")
        card = msgspec.json.decode(metadata[_CARD_KEY], type=Card)
        if _checksum(safetensors.numpy.load(content)) != metadata.get("checksum"):
            raise Problem(f"The model file {path} is damaged: its arrays do not match their checksum.")
    except OSError as error:
        raise Problem(f"The model file cannot be read. {explain(error)}") from error
    except (safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise Problem(f"{path} is damaged or is not a GANscope model: {error}") from error
    return Model(path, hashlib.sha256(content).hexdigest(), card)


class _Versioned(Struct):
    format_version: int


def _checksum(arrays: Arrays) -> str:
    """A flipped bit in a weight would load without complaint and give wrong verdicts."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
