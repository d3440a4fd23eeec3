"""How a document refers to files and verdicts."""

from collections.abc import Iterable
from pathlib import Path

from ganscope.app import wording
from ganscope.app.casework.rows import Row
from ganscope.app.reports.blocks import COLOURS, INK
from ganscope.engines.files import displayable


def clipped(text: str, length: int) -> str:
    """On one line, without its middle if it is too long: names differ at either end."""
    text = displayable(text)
    end = length // 2
    return text if len(text) <= length else f"{text[: length - end - 1]}…{text[-end:]}"


def colour_of(outcome: str | None) -> str:
    return COLOURS.get(outcome or "", INK)


def exhibit_title(exhibit: int, file: int, row: Row, letters: int = 50) -> str:
    # “page 2” says little without the file that it is a page of.
    name = Path(row.file_path).name + row.member
    return f"Exhibit {exhibit}, file {file}: {clipped(name, letters)}"


def joined(parts: Iterable[object], separator: str) -> str:
    """The parts that are not empty."""
    return separator.join(str(part) for part in parts if part)


def verdict_of(row: Row) -> str:
    """A declared file's score may be low, and would seem to contradict its verdict."""
    ground = "declared in its metadata" if row.rests_on_declaration else row.score is not None and _score(row)
    return joined((wording.outcome_label(row.outcome), ground), ", ")


def readable_time(time: str) -> str:
    return time.replace("T", " ")


def _score(row: Row) -> str:
    return f"score {wording.score_text(row.score)}"
