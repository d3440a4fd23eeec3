"""TIFF: through Pillow where it reads a page right, and else through libtiff's own samples."""

import math
from functools import cached_property
from itertools import islice

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageFile

from ganscope.engines.media.blocks import Tags, tiff_directories
from ganscope.engines.media.decoding.pillow import load_sound_rows, open_header
from ganscope.engines.media.decoding.pixels import from_samples, known_orientation
from ganscope.engines.media.decoding.reader import MAX_PAGES, Stored, check_count, check_size, unreadable_header
from ganscope.engines.problems import Problem

_Tag = ExifTags.Base
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB = 0, 1, 2
_SEPARATE_PLANES = 2
_OLD_JPEG = 6
_REDUCED_OR_MASK = 0b101
_ALPHA = (1, 2)
_MOST_SAMPLE_BYTES = 2 << 30
_MOSAICS = (32803, 34892)
# Sony, Samsung (twice), Nikon, Kodak and Pentax.
_RAW_COMPRESSIONS = (32767, 32770, 32772, 34713, 65000, 65535)


def surely_raw(first: Tags) -> bool:
    return (
        _Tag.DNGVersion in first
        or first.get(_Tag.PhotometricInterpretation) in _MOSAICS
        or first.get(_Tag.Compression) in _RAW_COMPRESSIONS
    )


def perhaps_raw(first: Tags) -> bool:
    """Most raw files are a TIFF whose first page is a preview, or no picture at all."""
    return _Tag.Make in first and (_Tag.SubIFDs in first or _is_extra(first) or _Tag.ImageWidth not in first)


def only_previews(data: bytes) -> bool:
    return all(_is_extra(tags) or not all(_size(tags)) for tags in islice(tiff_directories(data), MAX_PAGES))


class TiffReader:
    format, animated = "TIFF", False

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._directories = list(islice(tiff_directories(data), MAX_PAGES + 1))
        check_count(len(self._directories))
        areas = [width * height for width, height in map(_size, self._directories)]
        if not any(areas):
            raise unreadable_header("TIFF")
        largest = max(areas)
        self._pages = [
            number
            for number, area in enumerate(areas)
            if area == largest or (area and not _is_extra(self._directories[number]))
        ]
        self.count = len(self._pages)
        self._gaps = (
            [] if all(areas) else ["The file is truncated or damaged: it lists a page that could not be found."]
        )

    def read(self, page: int) -> Stored:
        stored = self._read_directory(self._pages[page])
        if not page:
            stored.gaps += self._gaps
        return stored

    def _read_directory(self, number: int) -> Stored:
        tags = self._directories[number]
        check_size(*_size(tags))
        if _lacks_pieces(tags):
            raise Problem("The TIFF is damaged: it does not say where all of this page's pixels lie.")
        if _pillow_misreads(tags):
            return self._through_samples(number)
        try:
            return self._through_pillow(number)
        except (Problem, OSError, SyntaxError, ValueError, TypeError, LookupError):
            return self._through_samples(number)

    @cached_property
    def _pillow(self) -> ImageFile.ImageFile:
        return open_header("TIFF", self._data)

    def _through_pillow(self, number: int) -> Stored:
        image = self._pillow
        image.seek(number)
        if image.tile:
            # Making the room here passes Pillow's own limit on pixels, and keeps the last page's out of this one.
            image.im = Image.new(image.mode, _size(self._directories[number])).im
        # Pillow turns a page itself, but only once all of it is read.
        if known_orientation(self._directories[number].get(_Tag.Orientation)) != 1:
            image.load()
        stored = load_sound_rows(image)
        return Stored(stored.image.copy() if self.count > 1 else stored.image, gaps=stored.gaps, info=stored.info)

    def _through_samples(self, number: int) -> Stored:
        import imagecodecs

        tags = self._directories[number]
        photometric, (width, height) = tags.get(_Tag.PhotometricInterpretation), _size(tags)
        if photometric not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB):
            raise unreadable_header("TIFF")
        if width * height * int(tags.get(_Tag.SamplesPerPixel, 1)) * _bits(tags) > _MOST_SAMPLE_BYTES * 8:
            raise Problem(f"The picture is over the limit of {_MOST_SAMPLE_BYTES >> 30} GiB of samples.")
        try:
            samples = imagecodecs.tiff_decode(self._data, index=number)
        except imagecodecs.TiffError as error:
            raise Problem(f"The TIFF is truncated, damaged or of a variant that cannot be read: {error}.") from None
        if samples.ndim == 3 and tags.get(_Tag.PlanarConfiguration) == _SEPARATE_PLANES:
            samples = samples.transpose(1, 2, 0)
        colours = 3 if photometric == _RGB else 1
        has_alpha = np.atleast_1d(tags.get(_Tag.ExtraSamples, 0))[0] in _ALPHA and photometric != _WHITE_IS_ZERO
        shown = samples.reshape(height, width, -1)[..., : colours + 1 if has_alpha else colours]
        image = from_samples(shown, _bits(tags) if _bits(tags) < 16 else None)
        return Stored(
            ImageChops.invert(image) if photometric == _WHITE_IS_ZERO else image,
            known_orientation(tags.get(_Tag.Orientation)),
            info={"icc_profile": tags.get(_Tag.InterColorProfile)},
        )


def _bits(tags: Tags) -> int:
    return int(np.max(tags.get(_Tag.BitsPerSample, 1)))


def _size(tags: Tags) -> tuple[int, int]:
    width, height = tags.get(_Tag.ImageWidth), tags.get(_Tag.ImageLength)
    return (width, height) if isinstance(width, int) and isinstance(height, int) else (0, 0)


def _lacks_pieces(tags: Tags) -> bool:
    """Both libraries would fill in an unlisted strip or tile without a word, even from the page before."""
    (width, height), tiled = _size(tags), _Tag.TileOffsets in tags
    offsets = tags.get(_Tag.TileOffsets if tiled else _Tag.StripOffsets)
    piece = (tags.get(_Tag.TileWidth), tags.get(_Tag.TileLength)) if tiled else (width, tags.get(_Tag.RowsPerStrip))
    needed = math.ceil(width / (piece[0] or width)) * math.ceil(height / (piece[1] or height))
    if tags.get(_Tag.PlanarConfiguration) == _SEPARATE_PLANES:
        needed *= tags.get(_Tag.SamplesPerPixel, 1)
    # TIFF's first kind of JPEG says where it lies in tags of its own.
    return tags.get(_Tag.Compression) != _OLD_JPEG and bool(np.count_nonzero(offsets or ()) < needed)


def _is_extra(tags: Tags) -> bool:
    """A thumbnail, a level of a pyramid, or a mask."""
    kind = tags.get(_Tag.NewSubfileType)
    return isinstance(kind, int) and bool(kind & _REDUCED_OR_MASK)


def _pillow_misreads(tags: Tags) -> bool:
    """It keeps the top byte of deep colour, mixes up deep planes, and does not invert deep white-is-zero."""
    photometric = tags.get(_Tag.PhotometricInterpretation)
    return _bits(tags) > 8 and photometric in (_WHITE_IS_ZERO, _RGB)
