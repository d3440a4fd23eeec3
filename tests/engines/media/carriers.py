"""Files of every format that carry a given piece of metadata."""

import io
import struct
import zlib
from xml.sax.saxutils import escape

import av
import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import ExifTags, Image

from ganscope.engines.media.decode import decode_image, is_picture
from ganscope.engines.media.provenance import image_provenance, video_provenance
from ganscope.engines.media.video import video_container
from tests.pictures import encoded, noise

SMALL = noise(32, 32)
XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
Tag = ExifTags.Base


def provenance(content, sidecar=None):
    if is_picture(content):
        return image_provenance(decode_image(content), content, sidecar)
    with av.open(io.BytesIO(content)) as video:
        tags = dict(video.metadata)
    return video_provenance(video_container(io.BytesIO(content)), tags, io.BytesIO(content), sidecar)


def heif(image, **options):
    out = io.BytesIO()
    pillow_heif.from_pillow(image).save(out, enc_params={"preset": "ultrafast"}, **options)
    return out.getvalue()


def tiff(samples, **options):
    out = io.BytesIO()
    tifffile.imwrite(out, samples, metadata=None, **options)
    return out.getvalue()


def dng(image, preview=True, tags=(), **options):
    """A Bayer mosaic of the picture's light, behind a small preview."""
    light = (np.asarray(image) / 255) ** 2.2 * 65535
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    # From XYZ to sRGB, so that the sensor's primaries are sRGB's.
    matrix = [part for value in (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570) for part in (value, 10000)]
    camera = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Test"), (272, "s", 0, "Sensor"), *tags]
    camera += [(50721, "2i", 9, matrix), (50728, "2I", 3, (1, 1) * 3)]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    out = io.BytesIO()
    with tifffile.TiffWriter(out) as file:
        if preview:
            file.write(np.asarray(image.reduce(4)), subfiletype=1, subifds=1, extratags=camera, metadata=None)
        extra = pattern if preview else pattern + camera
        file.write(mosaic.astype(np.uint16), photometric=32803, extratags=extra, metadata=None, **options)
    return out.getvalue()


def box(kind, content):
    return struct.pack(">I4s", len(content) + 8, kind) + content


def jpeg_xl(image, *boxes):
    start = box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ")
    return start + b"".join(boxes) + box(b"jxlc", imagecodecs.jpegxl_encode(np.asarray(image), lossless=True, effort=1))


def with_chunk(kind, content, png=None, at_end=False):
    png = png or encoded(SMALL)
    chunk = struct.pack(">I4s", len(content), kind) + content + struct.pack(">I", zlib.crc32(kind + content))
    place = len(png) - 12 if at_end else 33
    return png[:place] + chunk + png[place:]


def with_segment(marker, content, jpeg=None):
    jpeg = jpeg or encoded(SMALL, "JPEG")
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content + jpeg[2:]


def with_samsung_block(content, name, value):
    block = struct.pack("<2xHI", 1, len(name)) + name + value
    directory = b"SEFH" + struct.pack("<II2xHII", 107, 1, 1, len(block), len(block))
    return content + block + directory + struct.pack("<I", len(directory)) + b"SEFT"


def video(format, tags=(), codec="mpeg4"):
    out = io.BytesIO()
    options = {"movflags": "use_metadata_tags"} if format in ("mp4", "mov") else {}
    with av.open(out, "w", format, options) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=25, width=32, height=32)
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_image(SMALL)))
        container.mux(stream.encode())
    return out.getvalue()


def xmp(content="", **properties):
    elements = "".join(f"<p:{name}>{escape(value)}</p:{name}>" for name, value in properties.items())
    return (
        '<?xpacket begin=""?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:p="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">{content}{elements}'
        '</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def exif(order="<", gps=None, thumbnail=None, **tags):
    block = Image.Exif()
    block.endian = order
    own = {Tag[name]: value for name, value in tags.items()}
    # The tags from ExposureTime on belong in a directory of their own.
    block.update({tag: value for tag, value in own.items() if tag < Tag.ExposureTime})
    block[Tag.ExifOffset] = {Tag.ExifVersion: b"0232"} | {
        tag: value for tag, value in own.items() if tag >= Tag.ExposureTime
    }
    if gps:
        block[Tag.GPSInfo] = gps
    content = bytearray(block.tobytes()[6:])
    if thumbnail:
        struct.pack_into(f"{order}I", content, 10 + 12 * len(block), len(content))
        entries = (2, Tag.JpegIFOffset, 4, 1, len(content) + 30, Tag.JpegIFByteCount, 4, 1, len(thumbnail), 0)
        content += struct.pack(f"{order}HHHIIHHIII", *entries) + thumbnail
    return b"Exif\0\0" + content


def iptc(dataset, text):
    record = struct.pack(">BBBH", 0x1C, 2, dataset, len(text.encode())) + text.encode()
    return b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record


def _raw_profile(kind, block):
    return with_chunk(
        b"zTXt",
        f"Raw profile type {kind}\0\0".encode() + zlib.compress(f"\n{kind}\n{len(block)}\n{block.hex()}\n".encode()),
    )


def _extended_xmp(packet):
    jpeg = None
    for start in (0, 100):
        piece = packet[start : start + 100] if start == 0 else packet[start:]
        head = b"http://ns.adobe.com/xmp/extension/\0" + b"0" * 32 + struct.pack(">II", len(packet), start)
        jpeg = with_segment(0xE1, head + piece, jpeg)
    return jpeg


def _gif_xmp(packet):
    return (
        encoded(SMALL, "GIF")[:-1] + b"\x21\xff\x0bXMP DataXMP" + packet + b"\x01" + bytes(range(255, -1, -1)) + b"\0;"
    )


def _avi_xmp(packet):
    content = video("avi") + struct.pack("<4sI", b"_PMX", len(packet)) + packet
    return b"RIFF" + struct.pack("<I", len(content) - 8) + content[8:]


def _tiff_exif(block):
    tags = Image.Exif()
    tags.load(block)
    tags.get_ifd(ExifTags.IFD.Exif)
    return encoded(SMALL, "TIFF", exif=tags)


def _comment(encoding, prefix=b"UNICODE\0", order="<"):
    return lambda key, text: encoded(SMALL, "JPEG", exif=exif(order, UserComment=prefix + text.encode(encoding)))


XMP_CARRIERS = {
    "JPEG": lambda packet: encoded(SMALL, "JPEG", xmp=packet),
    "JPEG, extended": _extended_xmp,
    "PNG iTXt": lambda packet: with_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + packet),
    "PNG tEXt": lambda packet: with_chunk(b"tEXt", b"XML:com.adobe.xmp\0" + packet, at_end=True),
    "PNG raw profile": lambda packet: _raw_profile("xmp", packet),
    "WebP": lambda packet: encoded(SMALL, "WEBP", xmp=packet),
    "GIF": _gif_xmp,
    "TIFF": lambda packet: encoded(SMALL, "TIFF", tiffinfo={Tag.XMLPacket: packet}),
    "DNG": lambda packet: dng(SMALL, tags=[(700, "B", len(packet), packet)]),
    "AVIF": lambda packet: encoded(SMALL, "AVIF", xmp=packet, speed=10),
    "HEIF": lambda packet: heif(SMALL, xmp=packet),
    "JPEG 2000": lambda packet: encoded(SMALL, "JPEG2000") + box(b"uuid", XMP_UUID + packet),
    "JPEG XL": lambda packet: jpeg_xl(SMALL, box(b"xml ", packet)),
    "JPEG XL, Brotli": lambda packet: jpeg_xl(SMALL, box(b"brob", b"xml " + imagecodecs.brotli_encode(packet))),
    "MP4": lambda packet: video("mp4") + box(b"uuid", XMP_UUID + packet),
    "MOV": lambda packet: video("mov") + box(b"moov", box(b"udta", box(b"XMP_", packet))),
    "AVI": _avi_xmp,
}
EXIF_CARRIERS = {
    "JPEG": lambda block: encoded(SMALL, "JPEG", exif=block),
    "PNG": lambda block: encoded(SMALL, exif=block),
    "PNG raw profile": lambda block: _raw_profile("exif", block),
    "WebP": lambda block: encoded(SMALL, "WEBP", exif=block),
    "TIFF": _tiff_exif,
    "AVIF": lambda block: encoded(SMALL, "AVIF", exif=block, speed=10),
    "HEIF": lambda block: heif(SMALL, exif=block),
    "JPEG 2000": lambda block: encoded(SMALL, "JPEG2000") + box(b"uuid", b"JpgTiffExif->JP2" + block[6:]),
    "JPEG XL": lambda block: jpeg_xl(SMALL, box(b"Exif", bytes(4) + block[6:])),
}
IPTC_CARRIERS = {
    "JPEG": lambda block: with_segment(0xED, block),
    "PNG raw profile": lambda block: _raw_profile("iptc", block),
    "TIFF": lambda block: tiff(np.asarray(SMALL), extratags=[(34377, "B", len(block), block)]),
}
# Each takes the name that a tool gives its text, and the text.
TEXT_CARRIERS = {
    "PNG tEXt": lambda key, text: with_chunk(b"tEXt", f"{key}\0{text}".encode()),
    "PNG zTXt": lambda key, text: with_chunk(
        b"zTXt", f"{key}\0\0".encode() + zlib.compress(text.encode()), at_end=True
    ),
    "PNG iTXt": lambda key, text: with_chunk(b"iTXt", f"{key}\0\1\0en\0\0".encode() + zlib.compress(text.encode())),
    "APNG comf": lambda key, text: with_chunk(b"comf", f"{key}\0{text}".encode(), at_end=True),
    "JPEG comment": lambda key, text: encoded(SMALL, "JPEG", comment=text),
    "GIF comment": lambda key, text: encoded(SMALL, "GIF", comment=text),
    "JPEG 2000 comment": lambda key, text: encoded(SMALL, "JPEG2000", comment=text),
    "UTF-16BE in little-endian EXIF": _comment("utf-16-be"),
    "UTF-16LE in big-endian EXIF": _comment("utf-16-le", order=">"),
    "UTF-16 with a mark": _comment("utf-16"),
    "comment with no prefix": _comment("utf-8", b""),
    "IPTC caption": lambda key, text: with_segment(0xED, iptc(120, text)),
    **{
        f"{name} EXIF": lambda key, text, carry=carry: carry(exif(UserComment=b"ASCII\0\0\0" + text.encode()))
        for name, carry in EXIF_CARRIERS.items()
    },
    **{f"{name} XMP": lambda key, text, carry=carry: carry(xmp(**{key: text})) for name, carry in XMP_CARRIERS.items()},
    **{
        f"{format} tag": lambda key, text, format=format: video(format, {"comment": text})
        for format in ("mp4", "mov", "matroska", "avi")
    },
}
