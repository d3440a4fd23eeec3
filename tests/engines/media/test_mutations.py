"""Damaged files, made from images of our own: each is read or refused with a cause."""

import faulthandler
from collections import Counter

import numpy as np
from PIL import Image, PngImagePlugin

from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.provenance import image_provenance
from ganscope.engines.problems import Problem
from tests.pictures import encoded, photo

MUTATIONS = 10_000


def originals():
    image = photo().resize((48, 32))
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x010F: "Maker", 0x8769: {0x9286: b"UNICODE\0\0a"}})
    text.add_text("prompt", '{"1": {"class_type": "KSampler"}}', zip=True)

    def pages(format, **options):
        return encoded(image.copy(), format, save_all=True, append_images=[image.rotate(9)], **options)

    return [
        encoded(image, "JPEG", exif=exif, xmp=b"<x><y>provenance</y></x>"),
        encoded(image.convert("CMYK"), "JPEG", progressive=True),
        pages("MPO"),
        encoded(image, pnginfo=text, exif=exif),
        encoded(image.convert("P"), transparency=3),
        pages("GIF"),
        encoded(image, "BMP"),
        pages("TIFF", compression="tiff_lzw"),
        encoded(image.convert("F"), "TIFF"),
        encoded(image, "WEBP", exif=exif),
        encoded(image, "AVIF"),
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


def test_no_mutation_crashes_or_hangs_the_reader():
    random, files, outcomes = np.random.default_rng(0), originals(), Counter()
    try:
        for number in range(MUTATIONS):
            # A watchdog, not a measure of speed: a hang would otherwise never end.
            faulthandler.dump_traceback_later(120, exit=True)
            content = mutated(files[number % len(files)], random)
            try:
                decoded = decode_image(content)
                image_provenance(decoded, content)
                outcomes[decoded.picture.image.mode] += 1
            except Problem:
                outcomes["refused"] += 1
    finally:
        faulthandler.cancel_dump_traceback_later()
    assert set(outcomes) == {"RGB", "refused"}
    assert min(outcomes.values()) > MUTATIONS / 10
