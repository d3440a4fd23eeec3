"""Image bytes to upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from PIL import Image

from ganscope.engines.media.blocks import tiff_directories
from ganscope.engines.media.declarations.hidden_text import hidden_text
from ganscope.engines.media.decoding.formats import RAW, identify, is_picture
from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.decoding.pillow import PillowReader
from ganscope.engines.media.decoding.pixels import to_rgb, upright
from ganscope.engines.media.decoding.png import PngReader
from ganscope.engines.media.decoding.reader import Reader, cause_of, check_count, too_large
from ganscope.engines.media.decoding.tiff import TiffReader, only_previews, perhaps_raw, surely_raw
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem

__all__ = ["Decoded", "Pages", "decode_image", "is_picture"]


@dataclass(frozen=True)
class Decoded:
    picture: Picture
    format: str
    pages: int
    # Sentences on what is missing from the picture. With any, the file is never cleared.
    gaps: list[str]
    # The EXIF orientation that was applied.
    orientation: int
    # What Pillow read beside the pixels, such as "icc_profile".
    info: dict[Any, Any]
    # It lies in the alpha channel, which the picture no longer has.
    hidden_text: str | None


class Pages:
    """A file's pages or frames. Thumbnails, levels of a pyramid and gain maps are none."""

    def __init__(self, data: bytes, at_least: int | None = None) -> None:
        """With `at_least`, a picture may come reduced to a shorter side of no less than that. It is then only for showing."""
        self._open = partial(_reader_for, data, at_least)
        self._last = -1
        with _explained():
            self._reader = self._open()
        self.count, self.animated = self._reader.count, self._reader.animated
        check_count(self.count)

    def decode(self, page: int) -> Decoded:
        with _explained():
            # A decoder that has met damage does not report it a second time.
            if page <= self._last:
                self._reader = self._open()
            self._last = page
            stored = self._reader.read(page)
            hidden = hidden_text(stored.image)
            picture = Picture(upright(to_rgb(stored.image), stored.orientation))
        return Decoded(picture, self._reader.format, self.count, stored.gaps, stored.orientation, stored.info, hidden)


def decode_image(data: bytes, at_least: int | None = None) -> Decoded:
    return Pages(data, at_least).decode(0)


def _reader_for(data: bytes, at_least: int | None) -> Reader:
    """Each library that only one format needs is imported when that format is met."""
    format = identify(data).name
    if format == "JPEG":
        return JpegReader(data, at_least)
    if format == "PNG":
        return PngReader(data)
    if format == "AVIF":
        from ganscope.engines.media.decoding.avif import AvifReader

        return AvifReader(format, data)
    if format == "WEBP":
        from ganscope.engines.media.decoding.webp import WebpReader

        return WebpReader(format, data)
    if format == "JPEG XL":
        from ganscope.engines.media.decoding.jpeg_xl import JpegXlReader

        return JpegXlReader(data)
    if format not in ("TIFF", RAW):
        return PillowReader(format, data)
    first = next(tiff_directories(data), {})
    is_raw = format == RAW or surely_raw(first)
    if is_raw or perhaps_raw(first):
        from ganscope.engines.media.decoding.raw import NotDeveloped, RawReader

        try:
            return RawReader(data, at_least)
        except NotDeveloped:
            if is_raw or only_previews(data):
                raise
    return TiffReader(data)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (MemoryError, ImportError, Problem):
        raise
    except Image.DecompressionBombError:
        raise too_large() from None
    except OSError as error:
        raise Problem(f"The file is {cause_of(error)}: {str(error).strip().rstrip('.')}.") from error
    except Exception as error:  # Decoders raise nearly every built-in type on damaged data.
        detail = f"{type(error).__name__}: {str(error).strip()}"
        raise Problem(f"The file is damaged, or of a variant that cannot be read ({detail}).") from error
