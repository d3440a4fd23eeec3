"""Which kind of picture a file is, by its first bytes, and which library decodes it."""

import re
from dataclasses import dataclass

from ganscope.engines.problems import Problem, Unsupported

HEAD_BYTES = 1024
RAW = "Camera raw"


@dataclass(frozen=True)
class Format:
    name: str
    library: str
    signature: bytes


# The first match counts. A TIFF's tags can hand it on: to rawpy if it is a raw file, or to imagecodecs if it is deep.
FORMATS = (
    Format("JPEG", "Pillow", rb"\xff\xd8\xff"),
    Format("PNG", "Pillow", rb"\x89PNG"),
    Format("WEBP", "imagecodecs", rb"RIFF....WEBP"),
    Format("GIF", "Pillow", rb"GIF8[79]a"),
    # Two letters start many a text, but no text has the zeros of a header's length.
    Format("BMP", "Pillow", rb"BM.{12}[\x0c-\x7c]\0\0\0"),
    Format("AVIF", "imagecodecs", rb"....ftyp(avi[fs]|m[is]f1.{4}(.{4}){0,8}avi[fs])"),
    Format("HEIF", "pillow-heif", rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)"),
    Format("JPEG2000", "Pillow", rb"\0\0\0\x0cjP  \r\n\x87\n(?!....ftypmjp2)|\xffO\xffQ"),
    Format("JPEG XL", "imagecodecs", rb"\0\0\0\x0cJXL \r\n\x87\n|\xff\x0a"),
    Format(
        RAW,
        "rawpy",
        rb"II\*\0....(CR\x02|IIII)|....ftypcrx |(IIR[OS]\x08\0|MMOR\0\0|IIU\0)|FUJIFILMCCD-RAW|\0MRM|FOVb.\0|II....HEAPCCDR",
    ),
    Format("TIFF", "Pillow", rb"II[*+]\0|MM\0[*+]"),
)
_UNREADABLE_PICTURES = {
    "Photoshop": rb"8BPS\0[\x01\x02]",
    "GIMP": rb"gimp xcf ",
    "JPEG XR": rb"II\xbc[\0\x01]",
    "OpenEXR": rb"v/1\x01",
    "Radiance HDR": rb"#\?(RADIANCE|RGBE)\n",
    "Netpbm": rb"P[1-6]\s+(#[^\n]*\n\s*)*\d+\s+\d+\s|P7\nWIDTH ",
    "PCX": rb"\x0a[\0\x02-\x05]\x01[\x01\x02\x04\x08]",
    "Windows icon": rb"\0\0\x01\0[^\0]\0...\0[\0\x01]\0",
    "Apple icon": rb"icns\0",
    "DirectDraw": rb"DDS \x7c\0\0\0",
    "QOI": rb"qoif\0",
    "BPG": rb"BPG\xfb",
    "DICOM": rb".{128}DICM\x02\0",
    "FITS": rb"SIMPLE  = ",
}
_DRAWINGS = {
    "an SVG": rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg\b",
    "a PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "a Windows metafile": rb"\xd7\xcd\xc6\x9a|\x01\0\0\0.{36} EMF",
}


def is_picture(head: bytes) -> bool:
    """Also of a kind that cannot be read."""
    return bool(_readable(head) or _named(_UNREADABLE_PICTURES, head))


def identify(head: bytes) -> Format:
    """A picture that cannot be read fails, so that nobody takes it for examined. Other files are skipped."""
    if format := _readable(head):
        return format
    if kind := _named(_UNREADABLE_PICTURES, head):
        raise Problem(f"This is a picture in the {kind} format, which cannot be read. Export it as PNG and scan that.")
    if kind := _named(_DRAWINGS, head):
        raise Unsupported(f"This is {kind} drawing, not an image of pixels. Pictures inside it were not examined.")
    raise Unsupported("The file is not an image or video of a supported format.")


def _readable(head: bytes) -> Format | None:
    return next((format for format in FORMATS if _starts(head, format.signature)), None)


def _named(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, signature in signatures.items() if _starts(head, signature)), None)


def _starts(head: bytes, signature: bytes) -> bool:
    return re.match(signature, head[:HEAD_BYTES], re.DOTALL) is not None
