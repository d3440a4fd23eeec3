"""Public files as cameras, editors and generators save them, against the answers that come with them."""

import csv

import numpy as np
import pytest
from PIL import Image

from ganscope.engines.media.decode import decode_image
from tests.conftest import ROOT
from tests.engines.media.carriers import provenance
from tests.pictures import CORPUS, needs_corpus

pytestmark = needs_corpus


def listed(folder):
    with (CORPUS / folder / "expected.csv").open() as file:
        return [(row, (CORPUS / folder / row["file"]).read_bytes()) for row in csv.DictReader(file)]


def cases(*starts):
    return [(row, content) for row, content in listed("cases") if row["expected"].startswith(starts)]


def test_every_ordinary_file_opens_whole_and_upright_at_its_size():
    assert len(listed("formats")) == 52
    for row, content in listed("formats"):
        decoded = decode_image(content)
        expected = tuple(int(row[key]) for key in ("width", "height", "frames"))
        assert (*decoded.picture.image.size, decoded.pages, decoded.gaps) == (*expected, []), row
        assert provenance(content).declares_ai == row["file"].startswith(("meta_", "c2pa_ai")), row


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("signed", "untrusted"),
        ("bad_signature", "tampered"),
        ("hash_mismatch", "tampered"),
        ("ai_firefly", "untrusted"),
    ],
)
def test_credentials_are_told_apart(name, state):
    assert provenance((CORPUS / "formats" / f"c2pa_{name}.jpg").read_bytes()).c2pa.state == state


def test_every_declaration_is_read():
    assert len(cases("declares")) == 29
    for row, content in cases("declares"):
        found = provenance(content)
        assert (found.declares_ai, found.camera) == (True, None), row
        assert not found.c2pa or found.c2pa.state == "untrusted", row
    [(_, named)] = cases("its Software tag")
    assert (provenance(named).declares_ai, len(provenance(named).suspicions)) == (False, 1)


def test_every_odd_picture_is_read_whole():
    coffee = np.asarray(
        Image.open(ROOT / "resources/samples/coffee-photo.png").convert("RGB").resize((256, 192)), float
    )
    assert len(cases("read", "looks like", "judged at")) == 11
    for row, content in cases("read", "looks like", "judged at"):
        decoded = decode_image(content)
        assert decoded.gaps == [], row
        assert (decoded.format == "Camera raw") == row["file"].endswith(".dng")
        if row["expected"].startswith("judged at"):
            assert decoded.picture.image.size == (576, 384)
        if row["expected"].startswith("looks like"):
            assert abs(np.asarray(decoded.picture.image) @ [0.3, 0.59, 0.11] - coffee @ [0.3, 0.59, 0.11]).mean() < 3, (
                row
            )


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("last-quarter-generated.mp4", "the frames from 3.0 to 4.0 s"),
        ("later-pages-generated.tif", "page 2"),
        ("screenshot-of-generated-face.jpg", "the face in picture 1"),
    ],
)
def test_a_generated_part_accuses_its_file_and_is_named(analyser, name, part):
    record = analyser.analyse(str(CORPUS / "cases" / name))
    assert (record.verdict, f"in {part} " in record.headline) == ("likely_generated", True)
