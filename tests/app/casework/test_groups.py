import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from benchmarks.copies import CHANGES, cropped, grey, mirrored, recompressed, resized
from ganscope.app.casework.groups import candidates
from ganscope.app.casework.groups.find import find_groups, more_like
from ganscope.app.casework.groups.link import link_copies
from ganscope.app.casework.groups.stack import Stack
from ganscope.engines.jobs.progress import finish
from ganscope.engines.likeness import likeness_of, read_likeness
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Quality
from tests.filing import file_pictures, file_records, record_of
from tests.pictures import CORPUS, PHOTOS, needs_corpus, noise, photo, portrait

ORIGINALS = [photo(name) for name in PHOTOS]


def leaders(images):
    stack = Stack.of(read_likeness(likeness_of(Picture(image))) for image in images)
    return finish(link_copies(stack)).tolist()


def blobs(seed):
    return noise(10, 10, seed).resize((96, 96), Image.Resampling.BICUBIC)


def names(rows, ids):
    return [next(row.name for row in rows if row.id == id) for id in ids]


@given(st.integers(0, len(ORIGINALS) - 1), st.sampled_from(CHANGES), st.integers(0, 999))
def test_copy_joins_its_original_and_no_other(which, change, seed):
    found = leaders([*ORIGINALS, change(ORIGINALS[which], Random(seed))])
    assert found[-1] == found[which]
    assert len(set(found)) == len(ORIGINALS)


def test_many_close_copies_do_not_hide_a_cropped_one():
    random = Random(0)
    originals = (ORIGINALS[2], cropped(ORIGINALS[2], random))
    assert len(set(leaders([recompressed(image, random) for image in originals for _ in range(12)]))) == 1


def test_search_by_cells_finds_the_copies(monkeypatch):
    monkeypatch.setattr(candidates, "_ONE_CELL_UP_TO", 0)
    images = [blobs(seed) for seed in range(200)]
    found = np.array(leaders([*images, *(mirrored(image, None) for image in images)]))
    assert (found[:200] == found[200:]).all()
    assert len(set(found)) == 200


def test_screenshots_that_differ_in_one_avatar_stay_apart():
    def screenshot(avatar):
        page = Image.new("RGB", (600, 900), "white")
        pen = ImageDraw.Draw(page)
        pen.rectangle((0, 0, 600, 150), "navy")
        for line in range(8):
            pen.text(
                (60, 350 + 60 * line),
                "Posts and replies" + " and more" * (line % 3),
                "black",
                ImageFont.load_default(28),
            )
        page.paste(avatar.resize((70, 70)), (60, 190))
        return page

    assert len(set(leaders(map(screenshot, ORIGINALS)))) == len(ORIGINALS)


def test_one_product_in_two_colours_of_equal_brightness_stays_apart():
    brightness, blue, red = photo().convert("YCbCr").split()
    assert leaders([photo(), Image.merge("YCbCr", (brightness, red, blue)).convert("RGB")]) == [0, 1]


def test_blank_and_tiny_pictures_join_nothing():
    images = [Image.new("RGB", size, colour) for size in ((1, 1), (900, 2), (64, 64)) for colour in ("white", "black")]
    assert leaders(images) == list(range(6))
    assert leaders([]) == []


@needs_corpus
def test_aligned_generated_faces_stay_apart():
    paths = sorted((CORPUS / "starter" / "train" / "fake").glob("boredhumans*/*"))[:60]
    assert len(set(leaders(Image.open(path).convert("RGB") for path in paths))) == len(paths) > 10


@given(st.text())
def test_damaged_signature_is_none(text):
    assert read_likeness(text) is read_likeness(f"1:{text}") is None


def test_best_copy_is_the_one_with_most_evidence(case):
    random, cat = Random(0), ORIGINALS[2]
    file_pictures(case, {"heavy.jpg": cat}, quality=Quality("heavy", "compressed"))
    copies = {f"{change.__name__}.png": change(cat, random) for change in (grey, resized, cropped)}
    rows = file_pictures(case, copies | {"original.png": cat, "other.png": portrait()})
    (group,) = finish(find_groups(case, rows))
    assert (len(group.ids), group.identical) == (5, False)
    assert names(rows, group.ids[:2]) == ["original.png", "cropped.png"]


def test_identical_files_are_grouped_even_if_blank(case):
    blank = Image.new("RGB", (64, 64))
    rows = file_pictures(case, {"a.png": blank, "b.png": blank, "c.png": blank.reduce(2)})
    (group,) = finish(find_groups(case, rows))
    assert (names(rows, group.ids), group.identical) == (["a.png", "b.png"], True)


def test_rows_without_a_signature_get_one_from_their_files(case):
    pictures = {"a.png": portrait(), "b.png": mirrored(portrait(), None), "gone.png": portrait().reduce(2)}
    rows = file_pictures(case, pictures, likeness=None)
    Path(rows[2].path).unlink()
    assert [group.ids for group in finish(find_groups(case, rows))] == [(rows[0].id, rows[1].id)]
    assert len(list(case.likenesses())) == 2


@pytest.mark.parametrize("asked", ["whole.png", "part.png"])
def test_more_like_gives_copies_and_then_look_alikes(case, asked):
    cat = ORIGINALS[2]
    alike = Image.blend(cat, photo().resize(cat.size), 0.3)
    pictures = {
        "rocket.png": ORIGINALS[3],
        "alike.png": alike,
        "whole.png": cat,
        "part.png": CHANGES[-1](cat, Random(1)),
    }
    rows = file_pictures(case, pictures)
    row = next(row for row in rows if row.name == asked)
    (copy,) = {"whole.png", "part.png"} - {asked}
    assert names(rows, finish(more_like(case, rows, row))) == [copy, "alike.png", "rocket.png"]
    assert len(finish(more_like(case, rows, row, 1))) == 1


def test_command_prints_a_line_a_group(ganscope, case, tmp_path):
    rows = file_pictures(case, {"small.png": portrait().reduce(2), "a.png": portrait(), "cup.png": photo()})
    twin = shutil.copy(rows[2].path, tmp_path / "twin\x1b.png")
    file_records(case, [record_of(twin)])
    lines = ganscope("similar", case.path, "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["paths"] for line in lines] == [[rows[1].path, rows[0].path], [rows[2].path, str(twin)]]
    assert "twin\\x1b.png" in ganscope("similar", case.path).stdout
