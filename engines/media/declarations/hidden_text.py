"""Settings that NovelAI and web UI extensions hide in the lowest bits of a picture, where stripping metadata misses them."""

import zlib

import numpy as np
from PIL import Image

# The channels that carry the bits, by the signature's start. Its end says whether the text is compressed.
_CARRIERS = {b"stealth_png": slice(3, 4), b"stealth_rgb": slice(0, 3)}
_PLAIN, _GZIP = b"info", b"comp"
_HEADER_BYTES = 19
_MOST_BYTES = 1 << 20


def hidden_text(image: Image.Image) -> str | None:
    """The signature has 120 bits, so it does not turn up by chance."""
    for start, channels in _CARRIERS.items():
        if image.mode in ("RGB", "RGBA") and len(image.mode) >= channels.stop:
            header = _lowest_bits(image, channels, _HEADER_BYTES)
            if header.startswith((start + _PLAIN, start + _GZIP)):
                length = min(int.from_bytes(header[-4:]) // 8, _MOST_BYTES)
                body = _lowest_bits(image, channels, _HEADER_BYTES + length)[_HEADER_BYTES:]
                return (_inflated(body) if header.startswith(start + _GZIP) else body).decode(errors="replace")
    return None


def _lowest_bits(image: Image.Image, channels: slice, count: int) -> bytes:
    """They run down each column in turn."""
    pixels = -(-count * 8 // (channels.stop - channels.start))
    columns = min(-(-pixels // image.height), image.width)
    corner = np.asarray(image.crop((0, 0, columns, min(pixels, image.height))))
    return np.packbits(corner[..., channels].swapaxes(0, 1) & 1).tobytes()[:count]


def _inflated(body: bytes) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(body, _MOST_BYTES)
    except zlib.error:
        return b""
