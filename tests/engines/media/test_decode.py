import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import MAX_IMAGE_BYTES
from ganscope.engines.media.picture import Picture
from ganscope.engines.media.tiles import tile_corners
from ganscope.engines.media.walk import walk
from tests.conftest import ROOT
from tests.engines.media.carriers import heif
from tests.pictures import encoded, noise, photo, portrait, save_all


def pixels(content):
    return np.asarray(decode_image(content).picture.image)


def oriented(image, orientation, format="PNG"):
    undo = {
        2: "FLIP_LEFT_RIGHT",
        3: "ROTATE_180",
        4: "FLIP_TOP_BOTTOM",
        5: "TRANSPOSE",
        6: "ROTATE_90",
        7: "TRANSVERSE",
        8: "ROTATE_270",
    }
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(image.transpose(Image.Transpose[undo[orientation]]), format, exif=exif, lossless=True)


def claiming(width, height):
    """A PNG whose header gives this size."""
    content = bytearray(encoded(noise(8, 8)))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_orientation_comes_out_upright(orientation, format):
    assert np.array_equal(pixels(oriented(noise(30, 20), orientation, format)), noise(30, 20))


def test_the_same_pixels_get_the_same_findings_however_they_are_stored(analyse):
    jpeg = encoded(portrait(), "JPEG", quality=80)
    image = Image.open(io.BytesIO(jpeg))
    stored = {
        "a.jpg": jpeg,
        "wrong.PNG": jpeg,
        "照片/证据.png": encoded(image),
        "no extension": encoded(image, "BMP"),
        "b.TIF": encoded(image, "TIFF", compression="tiff_lzw"),
        "c.webp": encoded(image, "WEBP", lossless=True),
        "opaque.png": encoded(image.convert("RGBA")),
        "turned.png": oriented(image, 6),
        "profiled.png": encoded(image, icc_profile=b"not a profile"),
        "ai_generated_fake.jpg": jpeg,
    }
    records = [analyse(content, name) for name, content in stored.items()]
    assert records[0].score is not None
    assert len({repr((one.score, one.verdict, one.spectrum, one.faces, one.reasons)) for one in records}) == 1


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_grey_does_not_turn_white(format):
    grey = np.asarray(photo().convert("L"))
    for gain in (257, 16):
        assert np.array_equal(pixels(encoded(Image.fromarray(grey.astype(np.uint16) * gain), format))[..., 0], grey)


def test_float_tiff_with_nan_is_read():
    values = np.array([[np.nan, 0.2], [1.0, np.inf]], np.float32)
    assert pixels(encoded(Image.fromarray(values), "TIFF"))[..., 0].tolist() == [[0, 51], [255, 0]]


def test_colour_under_transparent_pixels_is_ignored():
    hidden = noise(9, 9).convert("RGBA")
    hidden.putalpha(0)
    assert (pixels(encoded(hidden)) == 255).all()


@pytest.mark.parametrize(
    ("mode", "format"),
    [("1", "PNG"), ("L", "JPEG"), ("LA", "PNG"), ("P", "GIF"), ("CMYK", "JPEG"), ("RGB", "HEIF"), ("RGB", "AVIF")],
)
def test_every_colour_mode_gets_a_verdict(analyse, mode, format):
    image = photo().crop((0, 0, 203, 171)).convert(mode)
    record = analyse(heif(image) if format == "HEIF" else encoded(image, format))
    assert (record.error, record.width, record.height) == (None, 203, 171)
    assert record.verdict != "likely_generated"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary, today I saw a horse.", "not an image"),
        (b"#EXTM3U\n#EXTINF:1,\nfile.ts\n", "not an image"),
        (encoded(noise(99, 99), "JPEG")[:700], "truncated"),
        (encoded(noise(99, 99))[:200], "truncated"),
        (encoded(noise(99, 99), "JPEG")[:30], "truncated"),
        (b"\0\0\0\x18ftypmp42" + bytes(40), "video"),
        (claiming(16_000, 16_000), "250 megapixels"),
        (claiming(90_000, 90_000), "250 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_gets_its_cause(analyse, content, cause):
    record = analyse(content)
    assert (record.status, record.verdict, record.score) == ("error", None, None)
    assert cause in record.error


def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "wide.png").write_bytes(claiming(16_000, 16_000))
    (tmp_path / "long.png").write_bytes(claiming(8, 8))
    os.truncate(tmp_path / "long.png", MAX_IMAGE_BYTES + 1)
    script = """
import resource, sys, psutil
from ganscope.engines.media.evidence import load_picture
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (100 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        load_picture(path)
    except Exception as error:
        print(error)
"""
    lines = subprocess.check_output(
        [sys.executable, "-c", script, *tmp_path.iterdir()], text=True, cwd=ROOT
    ).splitlines()
    assert [("over the limit" in line) for line in lines] == [True, True]


def test_odd_entries_of_a_folder_are_listed_with_their_causes(analyser, tmp_path):
    os.mkfifo(tmp_path / "a pipe")
    (tmp_path / "b loop").symlink_to(tmp_path)
    (tmp_path / "c self").symlink_to(tmp_path / "c self")
    (tmp_path / "d gone").symlink_to(tmp_path / "nothing")
    (tmp_path / os.fsdecode(b"e \xff.png")).write_bytes(encoded(noise(8, 8)))
    pipe, loop, itself, gone, misnamed = walk([tmp_path])
    assert "pipe" in analyser.analyse(pipe.path).error
    assert "loops" in loop.problem
    assert "symbolic links" in analyser.analyse(itself.path).error
    assert "does not exist" in analyser.analyse(gone.path).error
    record = analyser.analyse(misnamed.path)
    assert (record.status, record.path[-10:]) == ("ok", "e \\xff.png")


def test_link_leads_out_of_the_evidence_only_where_it_is_named(tmp_path):
    evidence, private = (save_all(tmp_path / name, [noise(8, 8)]) for name in ("evidence", "private"))
    (evidence / "home").symlink_to(private)
    (evidence / "up").symlink_to("..")

    def files(*paths, **options):
        return [os.path.relpath(entry.path, evidence) for entry in walk(paths, **options) if not entry.problem]

    assert ["not followed" in (entry.problem or "") for entry in walk([evidence])] == [False, True, True]
    assert files(evidence / "home") == ["home/000.png"]
    assert files(evidence, evidence / "home") == files(evidence, follow_links=True) == ["000.png", "home/000.png"]


@given(st.integers(1, 30_000), st.integers(1, 30_000))
def test_tiles_are_few_distinct_aligned_and_inside(width, height):
    corners = tile_corners(width, height, 128, 24)
    assert bool(corners) == (min(width, height) >= 128)
    assert len(set(corners)) == len(corners) <= 24
    assert all(x % 16 == y % 16 == 0 and 0 <= x <= width - 128 and 0 <= y <= height - 128 for x, y in corners)


@pytest.mark.parametrize(("quality", "compression"), [(100, "none"), (80, "jpeg"), (30, "heavy")])
@pytest.mark.parametrize("shift", [0, 3])
def test_compression_is_measured_from_pixels_even_after_a_crop(quality, compression, shift):
    image = decode_image(encoded(photo(), "JPEG", quality=quality)).picture.image
    assert Picture(image.crop((shift, shift, 500, 390))).quality.compression == compression
