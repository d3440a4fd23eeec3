import io
import os
import re
import struct
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.media.decode import Pages, decode_image, is_picture
from ganscope.engines.media.decoding import png, reader
from ganscope.engines.media.decoding.formats import FORMATS
from ganscope.engines.media.decoding.jpeg_xl import _Header
from ganscope.engines.media.decoding.pixels import to_rgb
from ganscope.engines.problems import Problem
from tests.conftest import ROOT
from tests.engines.media.carriers import SMALL, dng, exif, heif, jpeg_xl, tiff
from tests.pictures import encoded, noise, photo

RGB = np.asarray(noise(40, 30))
DEEP = RGB.astype(np.uint16) * 257


def pixels(content):
    return np.asarray(decode_image(content).picture.image)


def python(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *arguments], text=True, cwd=ROOT).splitlines()


@pytest.mark.parametrize(
    "content",
    [
        tiff(DEEP),
        tiff(DEEP, byteorder=">", bigtiff=True),
        tiff(RGB, byteorder=">", bigtiff=True),
        tiff(DEEP, compression="lzw", predictor=True, tile=(16, 16)),
        tiff(DEEP.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
        tiff(DEEP >> 4),
        tiff(DEEP >> 4, bitspersample=12),
        tiff(np.dstack([DEEP >> 4, np.full((30, 40), 65535, np.uint16)]), extrasamples=["unassalpha"]),
        tiff(np.dstack([DEEP, np.zeros((30, 40), np.uint16)]), extrasamples=["unspecified"]),
        tiff(np.dstack([65535 - DEEP, np.zeros((30, 40), np.uint16)]), photometric="separated"),
        tiff(np.rot90(DEEP), extratags=[(274, "H", 1, 6)]),
        tiff((RGB / 255).astype(np.float32), photometric="rgb"),
        tiff((RGB / 255).astype(np.float16), photometric="rgb"),
        imagecodecs.png_encode(DEEP >> 4),
        encoded(Image.fromarray(RGB), "JPEG2000"),
        encoded(Image.fromarray(RGB), "JPEG2000", no_jp2=True),
        jpeg_xl(RGB),
        imagecodecs.jpegxl_encode(DEEP, lossless=True, effort=1),
    ],
    ids=lambda content: "",
)
def test_deep_and_uncommon_files_give_the_pixels_that_were_saved(content):
    assert np.array_equal(pixels(content), RGB)
    assert (decode_image(content).gaps, decode_image(content).pages) == ([], 1)


def test_white_is_zero_at_any_depth():
    for inverted in (255 - RGB[..., 0], 65535 - DEEP[..., 0]):
        assert np.array_equal(pixels(tiff(inverted, photometric="miniswhite"))[..., 0], RGB[..., 0])


@pytest.mark.parametrize("hot", [1.01, 60_000])
@pytest.mark.parametrize("white", [1, 255])
def test_one_hot_pixel_does_not_darken_a_float_picture(hot, white):
    values = (RGB[..., 0] / 255 * white).astype(np.float32)
    values[0, 0] = hot * white
    assert np.array_equal(pixels(tiff(values))[1:, :, 0], RGB[1:, :, 0])


@pytest.mark.parametrize("preview", [True, False])
def test_a_raw_file_is_developed_and_not_judged_by_its_preview(preview):
    image = photo().reduce(2)
    decoded = decode_image(dng(image, preview))
    assert (decoded.format, decoded.picture.image.size, decoded.pages, decoded.gaps) == (
        "Camera raw",
        image.size,
        1,
        [],
    )
    assert np.corrcoef(np.ravel(decoded.picture.image), np.ravel(image))[0, 1] > 0.95
    assert decode_image(dng(image, preview, tags=[(274, "H", 1, 6)])).picture.image.size == image.size[::-1]


def test_a_raw_file_that_cannot_be_developed_says_so():
    image = photo().reduce(2)
    decoded = decode_image(dng(image)[:-50_000])
    assert decoded.picture.image.size == image.reduce(4).size
    assert "only the preview" in decoded.gaps[0]
    with pytest.raises(Problem, match="camera raw"):
        decode_image(dng(image, preview=False)[:-50_000])


def test_a_scanners_tiff_is_no_raw_file():
    assert np.array_equal(pixels(tiff(RGB, extratags=[(271, "s", 0, "Nikon")])), RGB)


@given(st.integers(1, 600), st.integers(1, 40))
def test_a_jpeg_xl_header_gives_the_size_before_anything_is_decoded(width, height):
    for size in ((width, height), (height * 8, height * 6)):
        header = _Header(imagecodecs.jpegxl_encode(np.zeros(size[::-1], np.uint8), effort=1)[2:64])
        assert (header.size(), header.has_animation()) == (size, False)


def test_jpeg_xl_past_the_limit_or_animated():
    with pytest.raises(Problem, match="250 megapixels"):
        decode_image(b"\xff\x0a" + (0b100 | 90_000 << 3 | 1 << 21).to_bytes(8, "little"))
    decoded = decode_image(imagecodecs.jpegxl_encode(np.stack([RGB, 255 - RGB]), lossless=True, effort=1))
    assert np.array_equal(decoded.picture.image, RGB)
    assert "only the first frame" in decoded.gaps[0]


@pytest.mark.parametrize(("format", "animated"), [("TIFF", False), ("GIF", True), ("WEBP", True), ("PNG", True)])
def test_pages_come_in_any_order_and_keep_their_pixels(format, animated):
    frames = [noise(24, 16, seed).quantize(16).convert("RGB") for seed in range(3)]
    pages = Pages(encoded(frames[0], format, save_all=True, append_images=frames[1:], lossless=True))
    order = [0, 1, 2, 2, 0, 2, 1]
    decoded = [pages.decode(number).picture.image for number in order]
    assert (pages.count, pages.animated) == (3, animated)
    assert all(np.array_equal(image, frames[number]) for number, image in zip(order, decoded, strict=True))


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG", "AVIF"])
def test_an_animation_has_a_lower_limit_than_a_still(format, monkeypatch):
    monkeypatch.setattr(reader, "_MAX_FRAME_PIXELS", 24 * 16 - 1)
    first, second = noise(24, 16, 0), noise(24, 16, 1)
    assert decode_image(encoded(first, format)).picture.size == (24, 16)
    with pytest.raises(Problem, match="megapixels a frame"):
        Pages(encoded(first, format, save_all=True, append_images=[second]))


@given(st.integers(1, 50), st.integers(1, 50), st.sampled_from(["RGB", "RGBA"]), st.booleans())
def test_a_still_webp_has_the_pixels_that_pillow_reads(width, height, mode, lossless):
    image = noise(width, height).convert(mode)
    if mode == "RGBA":
        image.putalpha(noise(width, height, 1).convert("L"))
    content = encoded(image, "WEBP", lossless=lossless)
    assert np.array_equal(pixels(content), to_rgb(Image.open(io.BytesIO(content))))


def test_a_webps_only_frame_lies_where_its_canvas_has_it():
    canvas = Image.new("RGBA", (40, 30))
    canvas.paste(noise(10, 10), (20, 12))
    content = encoded(canvas, "WEBP", save_all=True, append_images=[noise(40, 30).convert("RGBA")], lossless=True)
    content = content[: content.rindex(b"ANMF")]
    content = b"RIFF" + struct.pack("<I", len(content) - 8) + content[8:]
    assert np.array_equal(pixels(content), to_rgb(canvas))


def test_thumbnails_and_gain_maps_are_no_pages(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for samples, kind in ((RGB[::2, ::2], 1), (RGB, 0), (RGB[::4, ::4], 1)):
            file.write(samples, subfiletype=kind)
    decoded = decode_image((tmp_path / "a.tif").read_bytes())
    assert (decoded.pages, decoded.picture.image.size) == (1, (40, 30))
    assert decode_image(encoded(SMALL, "MPO", save_all=True, append_images=[SMALL.reduce(2)])).pages == 1


def test_a_picture_for_showing_may_come_reduced():
    assert decode_image(encoded(photo(), "JPEG", exif=exif(Orientation=6)), at_least=100).picture.image.size == (
        100,
        150,
    )
    assert decode_image(dng(photo().reduce(2)), at_least=100).picture.image.size == (150, 100)


@pytest.mark.parametrize(
    ("content", "skipped", "words"),
    [
        (b"BMW service history, 2019 to 2024: oil, brakes and tyres.", True, "not an image"),
        (b"The wide river ran past the mill, and on to the sea.", True, "not an image"),
        (b"GIF8 is how a GIF starts", True, "not an image"),
        (b"P1 is the first priority", True, "not an image"),
        (b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', True, "SVG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n", True, "PostScript"),
        (b"8BPS\0\1" + bytes(40), False, "Photoshop"),
        (imagecodecs.jpegxr_encode(RGB), False, "JPEG XR"),
        (encoded(SMALL, "PPM"), False, "Netpbm"),
        (encoded(SMALL, "ICO"), False, "Windows icon"),
        (encoded(SMALL, "PCX"), False, "PCX"),
        (encoded(SMALL, "QOI"), False, "QOI"),
        (encoded(SMALL, "DDS"), False, "DirectDraw"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_files_are_skipped_and_unreadable_pictures_fail_by_name(analyse, content, skipped, words):
    record = analyse(content)
    assert (record.status, record.skipped, is_picture(content)) == ("error", skipped, not skipped)
    assert words in record.error


def test_a_disk_image_is_skipped(analyser, tmp_path):
    (tmp_path / "disk.img").write_bytes(b"\xeb\x3c\x90mkfs.fat")
    os.truncate(tmp_path / "disk.img", 2 << 30)
    assert analyser.analyse(str(tmp_path / "disk.img")).skipped


def test_the_manual_names_the_library_of_each_format():
    rows = re.findall(r"^\| (.*?) \| (.*?) \|", (ROOT / "docs/formats.md").read_text(), re.MULTILINE)
    for format in FORMATS:
        name = format.name.replace(" ", "").lower()
        assert any(name in names.replace(" ", "").lower() and format.library in library for names, library in rows), (
            format
        )


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_a_huge_png_is_flattened_like_a_small_one(mode, monkeypatch):
    image = noise(1100, 1000).convert(mode)
    image.putalpha(noise(1100, 1000, 1).convert("L"))
    content = encoded(image, compress_level=0, exif=exif(Orientation=3))
    small = pixels(content)
    monkeypatch.setattr(png, "FLATTENED_IN_PLACE_FROM", 1)
    assert np.array_equal(pixels(content), small)
    assert "rows" in decode_image(content[: len(content) // 2]).gaps[0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_240_megapixel_png_with_alpha_is_held_once():
    script = """
import re, struct, zlib
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.provenance import image_provenance

def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

# After a full flush, the same 100 rows pack to the same bytes.
packer, rows = zlib.compressobj(1), (b"\\0" + bytes([0, 0, 0, 51]) * 16_000) * 100
first, further = (packer.compress(rows) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
header = chunk(b"IHDR", struct.pack(">IIBBBBB", 16_000, 15_000, 8, 6, 0, 0, 0))
data = b"\\x89PNG\\r\\n\\x1a\\n" + header + chunk(b"IDAT", first + further * 149) + chunk(b"IEND", b"")
decoded = decode_image(data)
image_provenance(decoded, data)
print(decoded.picture.image.size, decoded.picture.image.getpixel((15_999, 14_999)), decoded.gaps)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    described, peak_kilobytes = python(script)
    assert described == "(16000, 15000) (204, 204, 204) []"
    # The pixels take 960 MB, and the engines need the rest of 2 GB.
    assert int(peak_kilobytes) < 1_150_000


@given(st.sampled_from([8, 10, 12]), st.integers(0, 255))
def test_an_avif_keeps_its_brightness_at_any_depth(bits, level):
    samples = np.full((16, 16, 3), level << bits - 8, np.uint8 if bits == 8 else np.uint16)
    assert pixels(imagecodecs.avif_encode(samples, bitspersample=bits, speed=10)) == pytest.approx(level, abs=1)


@pytest.mark.parametrize("format", ["PNG", "BMP", "GIF"])
def test_a_palette_is_kept_whole_or_cut_short(format):
    image = noise(200, 200).quantize(200)
    content, wanted = encoded(image, format, interlace=False), np.asarray(image.convert("RGB"))
    assert np.array_equal(pixels(content), wanted)
    assert wanted[100].tobytes() in pixels(content[: 3 * len(content) // 4]).tobytes()


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_our_processes_open_a_picture_up_to_our_limit_and_name_it_past_that(tmp_path, format):
    for height in (15_000, 16_000):
        if format == "JPEG":
            content = encoded(noise(40, 30), format).replace(
                struct.pack(">HH", 30, 40), struct.pack(">HH", height, 16_000)
            )
        else:
            content = encoded(Image.new("1", (16_000, height)), format, compression="packbits")
        (tmp_path / str(height)).write_bytes(content)
    script = """
import pathlib, sys
from ganscope.engines.jobs.child import claim_process
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.decoding.pillow import open_header
claim_process()
folder = pathlib.Path(sys.argv[2])
print(open_header(sys.argv[1], (folder / "15000").read_bytes()).size)
try:
    decode_image((folder / "16000").read_bytes())
except Exception as refusal:
    print(refusal)
"""
    assert python(script, format, tmp_path) == ["(16000, 15000)", "The picture is over the limit of 250 megapixels."]


def test_reading_changes_none_of_pillows_globals_and_obeys_none(tmp_path):
    image = noise(64, 64)
    files = [encoded(image, format) for format in ("JPEG", "PNG", "TIFF", "BMP", "AVIF", "JPEG2000")]
    files += [heif(image), jpeg_xl(image), dng(image), tiff(DEEP)]
    for number, content in enumerate([*files, files[0][:-900], files[1][:-900]]):
        (tmp_path / f"{number:02}").write_bytes(content)
    script = """
import copy, os, pathlib, sys, warnings
import numpy
from PIL import Image, ImageFile, PngImagePlugin

def state():
    limits = Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY
    registries = [copy.copy(one) for one in (Image.ID, Image.OPEN, Image.SAVE, Image.EXTENSION, Image.MIME)]
    return limits, registries, ImageFile.LOAD_TRUNCATED_IMAGES, list(warnings.filters), dict(os.environ)

Image.init()
Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES = 4095, True
before = state()
import ganscope.app.file_facts, ganscope.engines.media.declarations.credentials
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.provenance import image_provenance
gaps = []
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    decoded = decode_image(path.read_bytes())
    image_provenance(decoded, path.read_bytes())
    gaps.append(len(decoded.gaps))
print(state() == before, gaps)
"""
    assert python(script, tmp_path) == [f"True {[0] * len(files) + [1, 1]}"]


def test_an_ordinary_file_needs_no_other_formats_library():
    script = """
import sys
from ganscope.engines.media.evidence import load_picture
import ganscope.engines.media.provenance
load_picture("resources/samples/cat-photo.png")
print(sys.modules.keys() & {"rawpy", "imagecodecs", "exifread", "pillow_heif", "c2pa", "torch"})
"""
    assert python(script) == ["set()"]
