"""What an engine says of itself. Reading it imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ganscope.engines.models.card import Card
from ganscope.resources import RESOURCES


def _nothing(_: Card) -> tuple[str, ...]:
    return ()


def _never(_: Card) -> bool:
    return False


def always(_: Card) -> bool:
    return True


@dataclass(frozen=True)
class Description:
    """`loader`, `trainer` and `last_look` are `module:name`, so that only the process that runs them imports them."""

    name: str
    title: str
    subject: str  # What it reads, in the analyst's words, as the start of a sentence.
    method: str  # For a report.
    loader: str
    trainer: str | None = None
    downloads: Callable[[Card], tuple[str, ...]] = _nothing
    # Loads a search of all of a picture that is about to be cleared. Only a scan with such an engine clears any.
    last_look: str | None = None
    heavy: Callable[[Card], bool] = _never  # Whether a GPU is faster for it than the cores are.
    quick: bool = False  # Whether it joins the first pass over a large drop.
    selective: bool = False  # Whether its model holds back no row for a picture that it abstains on.
    folder: Path = RESOURCES / "models"

    @property
    def shipped_model(self) -> Path:
        return self.folder / f"{self.name}.safetensors"
