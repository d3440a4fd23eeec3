import io
import struct

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from ganscope.app.file_facts import embedded_thumbnail, fact_columns, file_facts, history, signing_chain, tag_rows
from ganscope.engines.media.claims import Place
from ganscope.engines.media.history.views import VIEWS
from ganscope.engines.record import Record
from tests.engines.media.carriers import EXIF_CARRIERS, SMALL, XMP_CARRIERS, exif, provenance, video, with_chunk, xmp
from tests.pictures import PHOTOS, encoded, noise, photo
from tests.signing import GENERATED, signed

TAKEN = "2020:01:02 03:04:05"
GPS = {1: "S", 2: (33.0, 51.0, 36.0), 3: "W", 4: (70.0, 30.0, 0.0), 5: b"\1", 6: 12.5}
CAMERA = {
    "Make": "Maker Inc.",
    "Model": "Maker 5",
    "BodySerialNumber": "A123",
    "LensModel": "50mm",
    "DateTimeOriginal": TAKEN,
}


def resaved(image, quality):
    return Image.open(io.BytesIO(encoded(image, "JPEG", quality=quality))).convert("RGB")


def pasted(image):
    changed = image.copy()
    changed.paste(photo("astronaut").crop((170, 60, 280, 170)), (300, 200))
    return changed


def with_thumbnail(image, thumbnail, **tags):
    return encoded(image, "JPEG", quality=90, exif=exif(thumbnail=encoded(thumbnail, "JPEG"), **tags))


def record_of(content):
    return Record(path="a.jpg", provenance=provenance(content))


def test_a_doctored_photo_shows_all_of_its_history():
    tags = CAMERA | {"DateTime": "2021:06:07 08:09:10", "Software": "GIMP 2.10", "gps": GPS}
    content = with_thumbnail(pasted(resaved(photo(), 70)), photo().resize((160, 107)), **tags)
    record = record_of(content)
    assert file_facts(record)[:7] == [
        ("Place", "33.860000° S, 70.500000° W, -12 m"),
        ("Camera", "Maker 5"),
        ("Lens", "50mm"),
        ("Serial number", "A123"),
        ("Taken", TAKEN),
        ("Modified", "2021:06:07 08:09:10"),
        ("Software", "GIMP 2.10"),
    ]
    for words, sentence in zip(
        ["thumbnail differs", "double compression", "modified on 2021", "GIMP"], history(record), strict=True
    ):
        assert words in sentence
    columns = fact_columns(record)
    assert columns.keys() == fact_columns(Record(path="a")).keys()
    assert (columns["latitude"], columns["jpeg_subsampling"], columns["declares_ai"]) == (-33.86, "4:2:0", False)
    assert embedded_thumbnail(content).size == (160, 107)
    assert tag_rows(record) == tag_rows(record, content)
    assert {("EXIF", "BodySerialNumber", "A123"), ("JPEG", "Tables", "libjpeg's at quality 90")} <= set(
        tag_rows(record)
    )


def test_history_changes_neither_score_nor_verdict(analyse):
    image = photo().reduce(2)
    plain, doctored = (
        analyse(encoded(image, "JPEG", quality=90)),
        analyse(with_thumbnail(image, noise(160, 120), **CAMERA)),
    )
    assert doctored.provenance.history
    assert (doctored.score, doctored.verdict, doctored.reasons) == (plain.score, plain.verdict, plain.reasons)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("carrier", EXIF_CARRIERS)
def test_place_device_and_date_come_from_every_container(carrier, order):
    found = provenance(EXIF_CARRIERS[carrier](exif(order, GPS, **CAMERA)))
    assert (found.place, found.camera, found.serial_number, found.taken) == (
        Place(-33.86, -70.5, -12.5),
        "Maker 5",
        "A123",
        TAKEN,
    )
    assert found.history == []


def test_places_in_xmp_and_video_and_none_without_a_fix():
    packet = xmp(GPSLatitude="33,51.6S", GPSLongitude="70,30W", GPSAltitude="25/2")
    assert provenance(XMP_CARRIERS["JPEG"](packet)).place == Place(-33.86, -70.5, 12.5)
    assert provenance(video("mp4", {"location": "-33.8600-070.5000/"})).place == Place(-33.86, -70.5)
    assert provenance(EXIF_CARRIERS["JPEG"](exif(gps={2: (0.0, 0.0, 0.0), 4: (0.0, 0.0, 0.0)}))).place is None


@pytest.mark.parametrize(
    ("format", "codec", "name"),
    [
        ("mp4", "mpeg4", "MP4"),
        ("mov", "mpeg4", "MOV"),
        ("3gp", "mpeg4", "3GP"),
        ("webm", "vp8", "WebM"),
        ("matroska", "mpeg4", "Matroska"),
    ],
)
def test_a_video_gives_its_true_container_codec_and_frame_rate(analyse, format, codec, name):
    found = analyse(video(format, codec={"vp8": "libvpx"}.get(codec, codec)), "clip.avi").provenance
    assert (found.format, found.codec, found.frame_rate) == (name, codec, 25)


@pytest.mark.parametrize(
    ("tags", "words"),
    [
        (
            {
                "DateTime": "2020:01:02 03:04:35",
                "ExifImageWidth": 32,
                "ExifImageHeight": 32,
                "Software": "Firmware 1.0",
            },
            None,
        ),
        ({"DateTime": "0000:00:00 00:00:00", "ExifImageWidth": 0, "ExifImageHeight": 0}, None),
        ({"DateTime": "2020:01:02 05:00:00"}, "after it was taken"),
        ({"DateTime": "2019:01:01 00:00:00"}, "modified on 2019-01-01 00:00:00, before"),
        ({"DateTimeDigitized": "2019:01:01 00:00:00"}, "digitised"),
        ({"gps": {29: "2020:01:01"}}, None),
        ({"gps": {29: "2020:03:01"}}, "GPS gives 2020-03-01"),
        ({"ExifImageWidth": 4000, "ExifImageHeight": 3000}, "4,000 × 3,000"),
        ({"Software": "Adobe Photoshop 25"}, "saved by an editor"),
    ],
)
def test_contradictions(tags, words):
    found = provenance(EXIF_CARRIERS["JPEG"](exif(**CAMERA, **tags))).history
    assert [words in sentence for sentence in found] == ([True] if words else [])


@pytest.mark.parametrize("name", PHOTOS[:3])
def test_a_thumbnail_differs_for_an_edit_and_not_for_the_way_it_was_made(name):
    image = photo(name).resize((600, 400))
    small = image.resize((160, 107))

    def compared(picture, thumbnail, **tags):
        return provenance(with_thumbnail(picture, thumbnail, **tags)).thumbnail

    made = [
        small,
        ImageOps.pad(image, (160, 120)),
        image.resize((160, 120)),
        small.filter(ImageFilter.SHARPEN),
        small.rotate(90, expand=True),
    ]
    assert [compared(image, thumbnail) for thumbnail in made] == ["matches"] * len(made)
    assert compared(image, small, Orientation=5) == "matches"
    edits = [pasted(image), image.crop((100, 0, 500, 400)), ImageOps.mirror(image)]
    assert [compared(edit, small) for edit in edits] == ["differs"] * len(edits)


def page_of_text():
    page = Image.new("RGB", (600, 400), "white")
    ImageDraw.Draw(page).multiline_text((0, 0), ("the same few words " * 9 + "\n") * 30, "black", spacing=6)
    return page


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_second_compression_shows_and_a_single_one_does_not(orientation):
    def twice(image, quality):
        return provenance(encoded(image, "JPEG", quality=quality, exif=exif(Orientation=orientation))).double_compressed

    image = photo().crop((0, 0, 597, 395))
    assert [twice(resaved(image, first), last) for first, last in [(60, 85), (75, 90), (85, 95)]] == [True] * 3
    assert not any(twice(one, quality) for one in (image, page_of_text()) for quality in (50, 75, 92, 100))


@given(st.integers(5, 100), st.sampled_from(["4:4:4", "4:2:2", "4:2:0"]))
def test_jpeg_quality_and_subsampling(quality, subsampling):
    found = provenance(encoded(SMALL, "JPEG", quality=quality, subsampling=subsampling))
    assert (found.jpeg_quality, found.jpeg_subsampling) == (quality, subsampling)


def test_a_record_stays_small_and_the_file_still_gives_every_tag():
    content = with_chunk(b"tEXt", b'parameters\0{"prompt": "\\ud800' + b"duck " * 9000 + b'", "steps": 1, "seed": 1}')
    content = with_chunk(
        b"tEXt", b"XML:com.adobe.xmp\0" + xmp(**{f"Tag{number}": "value" for number in range(2000)}), content
    )
    record = record_of(content)
    assert len(msgspec.json.encode(record.provenance)) < 8000
    assert len(record.provenance.tags) + record.provenance.tags_left_out == len(tag_rows(record, content)) == 2001
    assert tag_rows(record)[-1][1] == "Tags left out"


def test_a_maker_note_is_spelt_out_on_demand():
    note = struct.pack("<HHHIII", 1, 0x000C, 4, 1, 123456, 0)
    content = EXIF_CARRIERS["JPEG"](exif(Make="Canon", Model="Canon EOS", MakerNote=note))
    assert ("Maker note", "SerialNumber", "123456") in tag_rows(record_of(content), content)


def test_the_chain_of_signers_is_worded():
    [(title, detail)] = signing_chain(record_of(signed(encoded(SMALL, "JPEG"), GENERATED)))
    assert title == "This file, signed by Tests"
    assert "created with Dreamer" in detail


@pytest.mark.parametrize("name", VIEWS)
@given(st.integers(0, 100), st.integers(0, 60), st.integers(1, 49), st.integers(1, 39))
def test_a_part_of_a_view_is_that_part_of_the_whole(name, left, top, width, height):
    image, box = noise(149, 99).filter(ImageFilter.BLUR), (left, top, left + width, top + height)
    assert np.array_equal(VIEWS[name].render(image, box), VIEWS[name].render(image).crop(box))


def test_each_view_brings_out_a_part_with_another_history():
    part = (192, 128, 384, 256)
    edits = {
        "error_level": (resaved(photo(), 90), photo()),
        "noise": (photo().filter(ImageFilter.SMOOTH_MORE), photo()),
    }
    for name, (ground, insert) in edits.items():
        composite = ground.copy()
        composite.paste(insert.crop(part), part)
        before, after = (np.mean(VIEWS[name].render(one, part)) for one in (ground, composite))
        assert after > 2 * before, name
