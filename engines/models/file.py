"""The model file: one safetensors file with its arrays and a card. Reading it needs no torch and unpickles nothing."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from msgspec import Struct

from ganscope.engines.files import write_whole
from ganscope.engines.models.card import FORMAT_VERSION, Card, decode_card
from ganscope.engines.problems import Problem, explain
from ganscope.engines.record import ModelUsed

Arrays = dict[str, np.ndarray]
_CARD_KEY = "ganscope"


@dataclass(frozen=True)
class Model:
    path: Path
    sha256: str
    card: Card

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets its models with every call, so it is sent their names and reads each once."""
        return _read_once, (self.path.absolute(), self.sha256)

    @property
    def used(self) -> ModelUsed:
        return ModelUsed(self.card.name, self.sha256, self.card.kind)

    def arrays(self, prefix: str = "") -> Arrays:
        content = self.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise _changed(self.path)
        return unprefixed(prefix, safetensors.numpy.load(content))


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def write_model(path: Path, card: Card, arrays: Arrays) -> Model:
    current = msgspec.structs.replace(card, format_version=FORMAT_VERSION)
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    metadata = {_CARD_KEY: msgspec.json.encode(current).decode(), "checksum": _checksum(contiguous)}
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
        card = decode_card(metadata[_CARD_KEY])
        if _checksum(safetensors.numpy.load(content)) != metadata.get("checksum"):
            raise Problem(f"The model file {path} is damaged: its arrays do not match their checksum.")
    except OSError as error:
        raise Problem(f"The model file cannot be read. {explain(error)}") from error
    except (safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise Problem(f"{path} is damaged or is not a GANscope model: {error}") from error
    return Model(path, hashlib.sha256(content).hexdigest(), card)


@lru_cache(32)
def _read_once(path: Path, sha256: str) -> Model:
    if (model := read_model(path)).sha256 != sha256:
        raise _changed(path)
    return model


def _changed(path: Path) -> Problem:
    return Problem(f"The model file {path} changed while it was in use.")


class _Versioned(Struct):
    format_version: int


def _checksum(arrays: Arrays) -> str:
    """A flipped bit in a weight would load without complaint and give wrong verdicts."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
