"""Small copies that workers make of the pictures they decode, which spare the window decoding those again."""

import io
import math
import threading
from collections.abc import Callable

from cachetools import LRUCache
from PIL import Image

from ganscope.engines.jobs.progress import Answer
from ganscope.engines.media.containers.contents import Page
from ganscope.engines.settings import Settings

_SIDE = 480
# A smaller picture decodes about as fast as its copy is made.
_LEAST_PIXELS = 2_000_000
_BUDGET_BYTES = 48 << 20


class Miniatures:
    """By their pictures' hashes, in memory alone, and for any thread."""

    def __init__(self) -> None:
        self._kept: LRUCache[str, bytes] = LRUCache(_BUDGET_BYTES, len)
        self._lock = threading.Lock()

    def update(self, made: dict[str, bytes]) -> None:
        with self._lock:
            self._kept.update(made)

    def get(self, sha256: str | None, side: int) -> Image.Image | None:
        """In sRGB, with a longer side of at least `side`."""
        with self._lock:
            jpeg = self._kept.get(sha256 or "") if side <= _SIDE else None
        return Image.open(io.BytesIO(jpeg), formats=["JPEG"]) if jpeg else None


def with_miniatures(
    settings: Settings, analyse: Callable[..., Answer], *arguments: object
) -> tuple[Answer, dict[str, bytes]]:
    """In a worker: what `analyse` gives, and a JPEG of each large picture that it decoded."""
    from ganscope.app.casework.preview import Preview, to_srgb  # The command line loads no decoder itself.

    made = {}

    def keep(sha256: str, page: Page) -> None:
        if math.prod(page.picture.size) >= _LEAST_PIXELS:
            reduced = page.picture.reduced(max(page.picture.size) / _SIDE)
            image, jpeg = Preview(reduced, to_srgb(page.icc_profile)).rendered(_SIDE), io.BytesIO()
            image.thumbnail((_SIDE, _SIDE))
            # Pillow would copy a comment, and refuse a long one.
            image.info = {}
            image.save(jpeg, "JPEG", quality=85)
            made[sha256] = jpeg.getvalue()

    return analyse(settings, *arguments, seen=keep), made
