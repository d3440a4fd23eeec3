"""What one rule finds in a file."""

from dataclasses import dataclass
from typing import Literal

# "involved" declares AI without saying how much of the picture it made. "suspected" declares nothing.
Extent = Literal["generated", "edited", "involved", "suspected"]


@dataclass(frozen=True)
class Statement:
    extent: Extent
    sentence: str
    tool: str | None = None
    settings: str | None = None
    prompt: str | None = None
    model: str | None = None
    seed: str | None = None


def carried_settings(
    tool: str | None, settings: str, reworked: bool, prompt: object = None, model: object = None, seed: object = None
) -> Statement:
    """`reworked` means that the generator started from a picture, which may have been a photo."""
    how = ", applied to an existing picture" if reworked else ""
    sentence = f"It carries the generation settings of {tool or 'a diffusion model'}{how}."
    prompt, model, seed = (str(value) if isinstance(value, str | int) else None for value in (prompt, model, seed))
    return Statement("edited" if reworked else "generated", sentence, tool, settings, prompt, model, seed)


def quoted(text: str) -> str:
    """A file's own words within a sentence of ours."""
    words = " ".join(text[:200].split())
    return f"“{words[:60]}…”" if len(words) > 60 else f"“{words}”"
