"""Image bytes to upright 8-bit RGB."""

import io
import warnings
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem, Unsupported

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF")
MAX_PIXELS = 250_000_000
MAX_PAGES = 10_000
_SIGNATURES = {b"\xff\xd8\xff": "JPEG", b"\x89PNG": "PNG", b"GIF8": "GIF", b"II*\0": "TIFF", b"MM\0*": "TIFF"}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of its pixel limit, which `open_image` turns into a refusal, and of odd metadata, which changes no result.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass
class Decoded:
    picture: Picture
    format: str
    pages: int
    exif: Image.Exif
    info: dict[Any, Any]
    luma_table: list[int] | None


def open_image(file: IO[bytes]) -> Image.Image:
    """Read the header alone, so that a foreign or oversized file is refused at once."""
    head = file.read(12)
    too_large = Problem(f"The picture is over the limit of {MAX_PIXELS // 1_000_000} megapixels.")
    try:
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        claimed = next((name for magic, name in _SIGNATURES.items() if head.startswith(magic)), None)
        if claimed:
            raise Problem(f"The {claimed} header is truncated, damaged or of a variant that cannot be read.") from None
        raise Unsupported("The file is not an image or video of a supported format.") from None
    except MemoryError:
        raise
    except Exception as error:
        raise damaged(error) from error
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image


def decode_image(data: bytes) -> Decoded:
    image = open_image(io.BytesIO(data))
    try:
        pages = _count_pages(image)
        image.load()
        exif = image.getexif()
        if exif.get(ExifTags.Base.Orientation, 1) != 1:
            ImageOps.exif_transpose(image, in_place=True)
        rgb = _to_rgb(image)
    except (MemoryError, Problem):
        raise
    except Exception as error:  # Pillow's decoders raise nearly every built-in type on damaged data.
        raise damaged(error) from error
    luma_table = getattr(image, "quantization", {}).get(0)
    return Decoded(Picture(rgb), image.format or "", pages, exif, image.info, luma_table)


def damaged(error: Exception) -> Problem:
    cause = "truncated" if "truncated" in str(error).lower() else "damaged"
    return Problem(f"The file is {cause}: {str(error).strip() or type(error).__name__}.")


def _count_pages(image: Image.Image) -> int:
    pages: int = getattr(image, "n_frames", 1)
    if pages > MAX_PAGES:
        raise Problem(f"The file is over the limit of {MAX_PAGES:,} pages or frames.")
    return pages


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        image = Image.fromarray(_to_8_bits(np.asarray(image)))
    if image.has_transparency_data:
        # What lies under transparent pixels is invisible, and encoders rewrite it at will.
        rgba = image.convert("RGBA")
        image = Image.new("RGB", rgba.size, "white")
        image.paste(rgba, mask=rgba)
    return image if image.mode == "RGB" else image.convert("RGB")


def _to_8_bits(values: np.ndarray) -> np.ndarray:
    """Pillow clips deep greyscale at 255, which turns it white."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0).clip(0)
        top = float(values.max())
        return np.rint(values * (255 / (1 if top <= 1 else max(top, 255)))).astype(np.uint8)
    values = values.clip(0)
    used_bits = int(values.max()).bit_length()
    # Sensors store 10 or 12 bits in the low end of 16.
    shift = max(used_bits, 16) - 8 if used_bits > 12 else max(used_bits - 8, 0)
    return (values >> shift).astype(np.uint8)
