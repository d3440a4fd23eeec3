"""Damaged files, made from images of our own: each is read or refused with a cause."""

import faulthandler
import io
from collections import Counter

import msgspec
import numpy as np
import pytest

from ganscope.app.file_facts import embedded_thumbnail, fact_columns, file_facts, tag_rows
from ganscope.engines.media.decode import Pages
from ganscope.engines.media.provenance import image_provenance, video_provenance
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from tests.engines.media import carriers
from tests.engines.media.generators import WEB_UI, graph, layout
from tests.engines.media.test_history import CAMERA, GPS
from tests.engines.media.test_marks import hiding
from tests.pictures import encoded, photo
from tests.signing import GENERATED, signed

MUTATIONS = 6000
PACKET = carriers.xmp(GPSLatitude="33,51.6S", GPSLongitude="70,30W", AISystemUsed="Dreamer", description=WEB_UI)


def originals():
    image = photo().resize((64, 64))
    deep = np.asarray(image.reduce(2), np.uint16) * 257
    exif = carriers.exif(
        gps=GPS, thumbnail=encoded(image.reduce(2), "JPEG"), Orientation=6, MakerNote=bytes(20), **CAMERA
    )

    def pages(format, **options):
        return encoded(image.reduce(2), format, save_all=True, append_images=[image.rotate(9).reduce(2)], **options)

    return [
        carriers.with_segment(0xED, carriers.iptc(110, "Ann"), encoded(image, "JPEG", exif=exif, xmp=PACKET)),
        carriers.with_samsung_block(encoded(image.convert("CMYK"), "JPEG", progressive=True), b"a", b'{"genAIType":1}'),
        signed(encoded(image, "JPEG"), GENERATED),
        carriers.with_chunk(b"comf", f"prompt\0{graph()}".encode(), pages("PNG", exif=exif)),
        carriers.TEXT_CARRIERS["PNG zTXt"]("workflow", layout(0)),
        encoded(image.convert("P"), transparency=3),
        encoded(hiding(b"stealth_pnginfo", WEB_UI.encode()), "TIFF"),
        *(pages(format) for format in ("MPO", "GIF", "WEBP")),
        pages("TIFF", compression="tiff_lzw"),
        encoded(image, "BMP"),
        encoded(image.convert("F"), "TIFF"),
        carriers.tiff(deep.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", compression="zlib"),
        carriers.dng(image),
        *(carriers.EXIF_CARRIERS[name](exif) for name in ("WebP", "AVIF", "HEIF", "JPEG XL", "PNG raw profile")),
        *(carriers.XMP_CARRIERS[name](PACKET) for name in ("JPEG, extended", "GIF", "JPEG 2000", "JPEG XL, Brotli")),
    ]


def mutated(content, random):
    data, kind = bytearray(content), random.integers(4)
    # Headers decide the most, so half of all changes fall there.
    places = random.integers(0, len(data) if random.random() < 0.5 else min(len(data), 300), random.integers(1, 6))
    for place in places:
        if kind == 0:
            del data[max(place, 1) :]
        elif kind == 1:
            data[place:place] = random.bytes(3)
        else:
            data[place : place + 1] = random.bytes(1)
    return bytes(data)


def read_picture(content):
    pages = Pages(content)
    decoded = pages.decode(0)
    record = Record(path="a", provenance=image_provenance(decoded, content))
    # Whatever was read can be stored and shown.
    msgspec.json.encode([record, file_facts(record), fact_columns(record), tag_rows(record, content)])
    embedded_thumbnail(content)
    return pages.decode(pages.count - 1).picture.image.mode if pages.count > 1 else decoded.picture.image.mode


@pytest.fixture
def small_limit(monkeypatch):
    """A changed header claims any size, and filling a huge picture would only take time."""
    monkeypatch.setattr("ganscope.engines.media.decoding.reader.MAX_PIXELS", 1_000_000)
    # A watchdog, not a measure of speed: a hang would otherwise never end.
    faulthandler.dump_traceback_later(600, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


def test_no_mutation_crashes_or_hangs_the_reader(small_limit):
    random, files, outcomes = np.random.default_rng(0), originals(), Counter()
    for number in range(MUTATIONS):
        try:
            outcomes[read_picture(mutated(files[number % len(files)], random))] += 1
        except Problem:
            outcomes["refused"] += 1
    assert set(outcomes) == {"RGB", "refused"}
    assert min(outcomes.values()) > MUTATIONS / 10


@pytest.mark.parametrize("container", ["MP4", "AVI"])
def test_no_mutation_breaks_the_reading_of_a_videos_metadata(container, small_limit):
    random = np.random.default_rng(0)
    content = signed(carriers.XMP_CARRIERS[container](PACKET), GENERATED, mime=f"video/{container.lower()}")
    found = [video_provenance(container, {}, io.BytesIO(mutated(content, random))) for _ in range(200)]
    assert {one.declares_ai for one in found} == {True, False}
