"""What every format's reader gives, and the limits that each checks before it decodes a pixel."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from PIL import Image

from ganscope.engines.problems import Problem

MAX_PIXELS = 250_000_000
# A decoder holds several frames at once.
_MAX_FRAME_PIXELS = 60_000_000
MAX_PAGES = 10_000


@dataclass
class Stored:
    """One page as the file holds it: in any mode, and not yet turned."""

    image: Image.Image
    orientation: int = 1
    gaps: list[str] = field(default_factory=list)
    info: dict[Any, Any] = field(default_factory=dict)


class Reader(Protocol):
    format: str
    count: int
    animated: bool

    def read(self, page: int) -> Stored: ...


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_large()


def check_frame_size(width: int, height: int) -> None:
    if width * height > _MAX_FRAME_PIXELS:
        raise Problem(f"The animation is over the limit of {_MAX_FRAME_PIXELS // 1_000_000} megapixels a frame.")


def too_large() -> Problem:
    return Problem(f"The picture is over the limit of {MAX_PIXELS // 1_000_000} megapixels.")


def check_count(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Problem(f"The file is over the limit of {MAX_PAGES:,} pages or frames.")


def unreadable_header(format: str) -> Problem:
    return Problem(f"The {format} header is truncated, damaged or of a variant that cannot be read.")


def cause_of(error: Exception) -> str:
    return "truncated" if "truncated" in str(error).lower() else "damaged"


def rows_gap(cause: str, sound: int, height: int) -> str:
    return f"The file is {cause}: only {sound:,} of the picture's {height:,} rows could be read and examined."
