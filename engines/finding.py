"""The contract that every engine keeps."""

from dataclasses import dataclass, field
from typing import Protocol

from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Face, Spectrum

MIN_SIDE = 128


@dataclass
class Finding:
    """`logit` is uncalibrated evidence of generation, or None where `summary` says why the engine could not judge."""

    logit: float | None
    summary: str
    notes: list[str] = field(default_factory=list)
    spectrum: Spectrum | None = None
    faces: list[Face] = field(default_factory=list)


class Engine(Protocol):
    def examine(self, picture: Picture) -> Finding: ...


def too_small(side: int) -> Finding:
    return Finding(None, f"The picture is too small: each side needs {side} px.")


def too_flat() -> Finding:
    return Finding(None, "The picture is too flat or too plain to hold traces.")
