from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.areas.colouring import colour_map
from ganscope.engines.areas.look import GRID
from ganscope.engines.areas.mapping import AreaSearch
from ganscope.engines.areas.noise import in_context, noise_view, on_grid
from ganscope.engines.examiner import Examiner
from ganscope.engines.finding import Search
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.engines.regions import stills
from ganscope.engines.regions.names import region_names
from ganscope.engines.regions.texture import area, shared_area
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration
from tests.pictures import PHOTOS, photo, write_video

AREA = (380, 40, 540, 200)


def with_an_area(ground="rocket"):
    image, fading = photo(ground), Image.radial_gradient("L").point(lambda level: 6 * (180 - level))
    image.paste(photo("chelsea").crop((120, 60, 280, 220)), AREA, fading.resize((160, 160)))
    return image


@pytest.fixture(scope="module")
def examiner():
    return Examiner(Settings.current(["backbone"], device="cpu"))


@pytest.mark.parametrize("size", [(130, 130), (30_000, 130), (20, 9)])
def test_the_map_spans_a_picture_of_any_shape(analyser, size):
    scores = analyser.area_map(Picture(photo().resize(size))).scores
    assert scores.shape == (GRID, GRID)
    assert 0 < scores.min() < scores.max() < 1


@given(st.sampled_from(ORIENTATIONS))
def test_a_grid_is_turned_back_as_its_picture_was(orientation):
    grid = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert (orientation.grid_before(np.asarray(orientation.apply(Image.fromarray(grid)))) == grid).all()


def test_a_pasted_area_is_found_any_way_up_and_none_in_the_photo(examiner):
    found = examiner.search(Picture(with_an_area())).foreign_area
    assert shared_area(found, AREA) > 0.4 * max(area(found), area(AREA))
    turned = ORIENTATIONS[5].apply(with_an_area())
    assert ORIENTATIONS[5].box_before(examiner.search(Picture(turned)).foreign_area, turned.size) == found
    assert colour_map(Picture(with_an_area()), lambda _: None).foreign_area == found
    assert examiner.search(Picture(photo("rocket"))) == Search(uneven=False, foreign_area=None)


@pytest.mark.parametrize("name", PHOTOS)
def test_nothing_is_outlined_in_an_untouched_photo(examiner, name):
    assert examiner.search(Picture(photo(name))).foreign_area is None
    assert colour_map(Picture(photo(name)), lambda _: None).foreign_area is None


def test_an_edit_too_faint_to_outline_is_not_ruled_out(examiner):
    assert examiner.search(Picture(with_an_area("coffee"))) == Search(uneven=True, foreign_area=None)


@pytest.mark.parametrize("orientation", [ORIENTATIONS[0], ORIENTATIONS[5]])
@pytest.mark.parametrize("generated", [False, True])
def test_each_side_of_a_seam_is_coloured_by_its_own_judgement(orientation, generated):
    turned = orientation.apply(with_an_area())

    def log_ratio_of(box):
        is_the_area = shared_area(orientation.box_before(box, turned.size), AREA) > area(AREA) / 2
        return 20 if is_the_area == generated else -20

    scores = orientation.grid_before(colour_map(Picture(turned), log_ratio_of).scores)
    assert (scores[6, 15] > 0.5, scores[16, 4] > 0.5) == (generated, not generated)


@given(st.integers(1, 4000), st.integers(1, 4000))
def test_the_noise_is_read_at_full_size_or_halved_until_it_is_small_enough(width, height):
    rows, columns, _ = noise_view(Picture(Image.new("RGB", (width, height)))).shape
    assert (columns, rows) == (width, height) if width * height < 1.6e6 else 0.39e6 < rows * columns < 1.61e6


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 25))
def test_planes_come_onto_the_grid_as_torch_pools_them(rows, columns, grid):
    planes = torch.rand(1, 2, rows, columns, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(on_grid(planes, grid), torch.nn.functional.adaptive_avg_pool2d(planes, grid), atol=1e-5)


def test_pooling_keeps_to_the_device_of_its_planes():
    cells = in_context(on_grid(torch.zeros(1, 3, 13, 21, device="meta"), GRID))
    assert (cells.device.type, cells.shape) == ("meta", (1, GRID, GRID, 6))


def test_a_videos_frames_are_not_searched(analyser, tmp_path, monkeypatch):
    weigh = Calibration.weigh
    monkeypatch.setattr(Calibration, "weigh", lambda *its: replace(weigh(*its), clear_below=99))
    monkeypatch.setattr(stills.Examiner, "search", lambda *_: pytest.fail("It was searched."))
    record = analyser.analyse(str(write_video(tmp_path / "a.mp4", [photo().resize((192, 128))] * 2)))
    assert (record.verdict, "not all of the file" in record.headline) == ("inconclusive", True)


def test_a_batch_gives_each_picture_its_own_answer(monkeypatch):
    monkeypatch.setattr("ganscope.engines.areas.mapping._VIEWS_AT_ONCE", 2)
    search = AreaSearch(torch.device("cpu"))
    plain, edited = (search.prepare(Picture(image), None) for image in (photo("rocket"), with_an_area()))
    assert search.score([plain, edited, edited]) == [*search.score([plain]), *2 * search.score([edited])]


@pytest.mark.parametrize(("clear_below", "verdicts"), [(99, ("no_artifacts_found", "inconclusive")), (-99, None)])
def test_only_a_picture_that_would_be_cleared_is_searched_and_an_area_stops_that(
    analyser, monkeypatch, clear_below, verdicts
):
    weigh = Calibration.weigh
    monkeypatch.setattr(Calibration, "weigh", lambda *its: replace(weigh(*its), clear_below=clear_below))
    if not verdicts:
        monkeypatch.setattr(stills.Examiner, "search", lambda *_: pytest.fail("It was searched."))
    plain, edited = (analyser.analyse_picture("", Picture(image)) for image in (photo("rocket"), with_an_area()))
    assert (plain.verdict, edited.verdict) == (verdicts or ("inconclusive", "inconclusive"))
    assert region_names(edited) == (["the area that differs"] if verdicts else [])
