"""The pixels behind a stored result, for showing. Only bytes that a worker has already decoded safely are opened."""

import hashlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from cachetools import LRUCache, cached
from PIL import Image, ImageCms

from ganscope.app.casework.integrity import untouched
from ganscope.app.casework.places import file_signature
from ganscope.app.casework.rows import Row
from ganscope.engines.media.containers.contents import HEAD_BYTES, Page
from ganscope.engines.media.containers.opening import holds_files
from ganscope.engines.media.containers.reading import Changed, Source, open_item, page_of, source_hash, state_of
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import read_image_bytes
from ganscope.engines.media.video import video_container
from ganscope.engines.problems import Problem


@dataclass
class Preview:
    """`data` is the file of a still picture, whose hash was checked."""

    image: Image.Image
    to_screen: ImageCms.ImageCmsTransform | None = None
    data: bytes | None = None

    def rendered(self, longest: int, box: tuple[int, int, int, int] | None = None) -> Image.Image:
        """The picture or a part of it in sRGB, with its longer side reduced to between `longest` and twice that."""
        left, top, right, bottom = box = box or (0, 0, *self.image.size)
        factor = max(right - left, bottom - top) // longest
        part = self.image.reduce(factor, box) if factor > 1 else self.image.crop(box)
        return self.to_screen.apply(part) if self.to_screen else part


def load_preview(row: Row, seconds: float | None = None) -> Preview:
    return _load(row, seconds, None)


def load_thumbnail(row: Row, side: int) -> Image.Image:
    """In sRGB, with its shorter side between `side` and twice that, if the picture is as large."""
    preview = _load(row, None, side)
    return preview.rendered(side * max(preview.image.size) // min(preview.image.size))


def _load(row: Row, seconds: float | None, at_least: int | None) -> Preview:
    with _checked(row) as source:
        if isinstance(source, Page) or video_container(source[0]):
            page, data = page_of(source, seconds), None
        else:
            data = _checked_bytes(source[0], row)
            page = Page.of(decode_image(data, at_least))
    return Preview(page.picture.image, to_srgb(page.icc_profile), data)


@contextmanager
def _checked(row: Row) -> Iterator[Source]:
    """Hashing a long video or an archive again would take seconds for each frame or item that is shown."""
    is_untouched = untouched(row, file_signature(row.file_path))
    try:
        with open_item(row.file_path, row.member, file_sha256=None if is_untouched else row.file_sha256) as source:
            is_file_of_a_picture = not isinstance(source, Page) and not video_container(source[0])
            if not (is_file_of_a_picture or is_untouched) and _hash_of(source, row) != row.sha256:
                raise Changed
            yield source
    except Changed:
        raise Problem("The file has changed since it was analysed, so it is not shown.") from None


@cached(LRUCache(64), key=lambda _, row: (row.member, *state_of(row.file_path)), lock=threading.Lock())
def _hash_of(source: Source, row: Row) -> str:
    """Remembered while the program runs, for the systems that cannot show a file to be untouched."""
    return source_hash(source)


def _checked_bytes(file: BinaryIO, row: Row) -> bytes:
    if holds_files(file.read(HEAD_BYTES)):
        raise Problem("This file is no picture itself. The pictures in it are the rows under it.")
    data = read_image_bytes(file)
    if hashlib.sha256(data).hexdigest() != row.sha256:
        raise Changed
    return data


def to_srgb(profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    try:
        return (
            ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), "RGB", "RGB")
            if profile
            else None
        )
    except (ImageCms.PyCMSError, OSError):
        # A grey, CMYK or damaged profile does not describe the RGB pixels, which are then shown as they are.
        return None
