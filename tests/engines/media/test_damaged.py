"""What is sound in a damaged picture is read, and what is missing is said."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.media.decode import Pages, decode_image
from ganscope.engines.problems import Problem
from tests.engines.media.carriers import (
    exif,
    provenance,
    tiff,
    video,
    with_chunk,
    with_samsung_block,
    with_segment,
    xmp,
)
from tests.pictures import encoded, noise, photo

IMAGE = photo().reduce(3)
JPEG, PNG = encoded(IMAGE, "JPEG", quality=90), encoded(IMAGE)
PROGRESSIVE = encoded(IMAGE, "JPEG", quality=90, progressive=True)
ODD_TYPE = b"Exif\0\0II*\0" + struct.pack("<IHHHIIHHI4sI", 8, 2, 274, 3, 1, 3, 282, 2, 3, b"72", 0)


def pixels(content):
    return np.asarray(decode_image(content).picture.image)


@pytest.mark.parametrize(
    ("content", "clean"),
    [
        (JPEG[:-2], JPEG),
        (PROGRESSIVE[:-2], PROGRESSIVE),
        (with_samsung_block(JPEG[:-2], b"Motion_Panorama_MP4_000", b"\xff\xff\xa9" + video("mp4")), JPEG),
        (with_segment(0xE1, b"Exif\0\0garbage!", JPEG), JPEG),
        (with_segment(0xE1, ODD_TYPE, JPEG), encoded(IMAGE, "JPEG", quality=90, exif=exif(Orientation=3))),
        (with_segment(0xE0, b"JFIF", with_segment(0xE1, ODD_TYPE, JPEG)), with_segment(0xE1, ODD_TYPE, JPEG)),
        (with_segment(0xE2, b"ICC_PROFILE\0", JPEG), JPEG),
        (with_chunk(b"eXIf", b"garbage!", PNG), PNG),
        (with_chunk(b"zTXt", b"big\0\0" + zlib.compress(bytes(3 << 20)), PNG), PNG),
        (with_chunk(b"zTXt", b"big\0\0" + zlib.compress(bytes(3 << 20)), PNG, at_end=True), PNG),
        (with_chunk(b"iCCP", b"big\0\0" + zlib.compress(bytes(3 << 20)), PNG), PNG),
        (with_chunk(b"tEXt", b"a\0right", PNG).replace(b"right", b"wrong"), PNG),
        (PNG[:-12], PNG),
    ],
    ids=lambda content: "",
)
def test_a_fault_outside_the_pixels_costs_nothing(content, clean):
    assert np.array_equal(pixels(content), pixels(clean))
    assert decode_image(content).gaps == []


def test_a_grey_corner_is_no_damage():
    image = IMAGE.copy()
    image.paste((128, 128, 128), (0, 80, *image.size))
    for options in ({}, {"progressive": True}, {"restart_marker_rows": 1}):
        content = encoded(image, "JPEG", **options)
        assert decode_image(content).gaps == []
        assert np.array_equal(pixels(content), Image.open(io.BytesIO(content)))


def test_large_or_broken_metadata_does_not_hide_a_declaration():
    packet = xmp(
        f"<p:Ancestors>{'<rdf:li>xmp.did:0123456789abcdef0123456789</rdf:li>' * 25_000}</p:Ancestors>",
        DigitalSourceType="trainedAlgorithmicMedia",
    )
    content = with_chunk(
        b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(packet), with_chunk(b"eXIf", b"II*\0\xff", PNG)
    )
    assert provenance(content).declares_ai


WHOLE = {
    "JPEG": JPEG,
    "JPEG with restarts": encoded(IMAGE, "JPEG", restart_marker_rows=1),
    "PNG": PNG,
    "GIF": encoded(IMAGE, "GIF", interlace=False),
    "BMP": encoded(IMAGE, "BMP"),
    "TIFF": tiff(np.asarray(IMAGE), rowsperstrip=8),
}


@pytest.mark.parametrize("name", WHOLE)
@given(st.floats(0.45, 0.9))
def test_a_truncated_file_gives_its_sound_rows_and_no_others(name, share):
    whole, cut = pixels(WHOLE[name]), WHOLE[name][: int(len(WHOLE[name]) * share)]
    # A tool that recovers a JPEG from a disk adds the end marker.
    for content in (cut, cut + b"\xff\xd9") if name.startswith("JPEG") else (cut,):
        pages = Pages(content)
        decoded = pages.decode(0)
        rows = decoded.picture.image.height
        assert (share - 0.35) * len(whole) < rows < len(whole)
        assert np.array_equal(decoded.picture.image, whole[-rows:] if name == "BMP" else whole[:rows])
        assert (
            decoded.gaps[0]
            == f"The file is truncated: only {rows} of the picture's {len(whole)} rows could be read and examined."
        )
        assert pages.decode(0).gaps == decoded.gaps


def test_a_progressive_jpeg_without_its_last_passes_is_whole_and_soft():
    decoded = decode_image(PROGRESSIVE[: len(PROGRESSIVE) // 2])
    assert decoded.picture.image.size == IMAGE.size
    assert "fine detail" in decoded.gaps[0]


def test_a_png_whose_checksum_fails_says_so():
    assert "checksum" in decode_image(PNG[:-13] + bytes([PNG[-13] ^ 1]) + PNG[-12:]).gaps[0]


def test_a_tiff_that_lost_its_later_pages_says_so():
    content = encoded(IMAGE, "TIFF", save_all=True, append_images=[IMAGE, IMAGE])
    decoded = decode_image(content[: IMAGE.width * IMAGE.height * 3 + 150])
    assert "a page that could not be found" in decoded.gaps[-1]


@pytest.mark.parametrize("listed", [0, 2, 0xFFFF])
@pytest.mark.parametrize(
    "layout", [{"rowsperstrip": 8}, {"tile": (16, 16)}, {"rowsperstrip": 8, "compression": "zlib"}]
)
def test_a_tiff_page_that_lists_too_few_strips_fails_and_costs_no_other_page(layout, listed):
    images = np.stack([noise(40, 30, seed) for seed in range(3)])
    content = bytearray(tiff(images, photometric="rgb", **layout))
    tags = tifffile.TiffFile(io.BytesIO(content)).pages[1].tags
    struct.pack_into("<I", content, (tags.get("TileOffsets") or tags["StripOffsets"]).offset + 4, listed)
    pages = Pages(bytes(content))
    assert np.array_equal(pages.decode(0).picture.image, images[0])
    with pytest.raises(Problem, match="damaged"):
        pages.decode(1)
    assert np.array_equal(pages.decode(2).picture.image, images[2])


@pytest.mark.parametrize(
    "content",
    [encoded(IMAGE, "GIF", interlace=True), encoded(IMAGE, "WEBP"), tiff(np.asarray(IMAGE, np.uint16), rowsperstrip=8)],
    ids=["interlaced", "WebP", "deep TIFF"],
)
def test_what_has_no_sound_part_is_refused_and_not_filled_in(content):
    with pytest.raises(Problem, match=r"truncated|damaged"):
        decode_image(content[: len(content) // 2])


def test_a_damaged_picture_is_judged_and_its_record_says_what_is_missing(analyse):
    record = analyse(encoded(photo(), "JPEG", quality=95)[:-30_000])
    assert (record.status, record.verdict) == ("ok", "inconclusive")
    assert any(reason.direction == "not_examined" and "rows" in reason.text for reason in record.evidence)
