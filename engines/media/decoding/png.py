"""PNG and APNG."""

from PIL import Image, ImageFile

from ganscope.engines.media.blocks import png_chunks
from ganscope.engines.media.decoding.pillow import PillowReader, load_sound_rows, open_header, orientation_of
from ganscope.engines.media.decoding.pixels import from_samples, on_white, strips
from ganscope.engines.media.decoding.reader import Stored
from ganscope.engines.problems import Problem

_FOR_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT", b"IEND")
_BIT_DEPTH_AT = 24
# From here on, a second copy of a picture without its alpha would break the promised bound on memory.
FLATTENED_IN_PLACE_FROM = 64_000_000


class PngReader:
    format = "PNG"

    def __init__(self, data: bytes) -> None:
        self._data, self._stripped = data, False
        try:
            self._frames = PillowReader("PNG", data)
        except (Problem, OSError, ValueError):
            self._strip()
        self.count, self.animated = self._frames.count, self._frames.animated

    def read(self, page: int) -> Stored:
        try:
            stored = self._frames.read(page) if self.animated else _read_still(self._data)
        except (ValueError, SyntaxError):
            if self._stripped:
                raise
            self._strip()
            return self.read(page)
        if not page and not stored.gaps and any(one.kind == b"IDAT" and one.corrupt for one in png_chunks(self._data)):
            stored.gaps.append("The file is damaged: the checksum of its pixels fails, so some of them may be wrong.")
        return stored

    def _strip(self) -> None:
        """Pillow refuses a whole picture for one broken chunk of metadata, or for more than 1 MB of it."""
        kept = (
            chunk.stored
            for chunk in png_chunks(self._data)
            if chunk.kind in _FOR_PIXELS or (chunk.kind == b"eXIf" and not chunk.corrupt and not chunk.cut_short)
        )
        self._data, self._stripped = b"".join([self._data[:8], *kept]), True
        self._frames = PillowReader("PNG", self._data)


def _read_still(data: bytes) -> Stored:
    image = open_header("PNG", data)
    if image.width * image.height >= FLATTENED_IN_PLACE_FROM and image.mode in ("RGBA", "LA"):
        try:
            return Stored(_flattened_in_place(image), orientation_of(image), info=dict(image.info))
        except OSError:
            image = open_header("PNG", data)
    stored = load_sound_rows(image)
    # Of deep colour Pillow keeps the top 8 bits, of which a sensor's 12 in 16 fill only 4.
    if data[_BIT_DEPTH_AT] == 16 and image.mode == "RGB" and not stored.gaps and _brightest(image) < 16:
        import imagecodecs

        stored.image = from_samples(imagecodecs.png_decode(data))
    return stored


def _brightest(image: Image.Image) -> int:
    return max(position % 256 for position, count in enumerate(image.histogram()) if count)


def _flattened_in_place(image: ImageFile.ImageFile) -> Image.Image:
    """Pillow keeps four bytes for a pixel of RGB too, so the decoder can put its alpha in the spare one."""
    flat = Image.new("RGB", image.size, None)
    image.im = flat.im
    image.load()
    for box in strips(flat):
        strip = flat.crop(box)
        flat.paste(on_white(Image.frombytes("RGBA", strip.size, strip.tobytes("raw", "RGBX"))), box)
    return flat
