from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.backbone.area_map import GRID, AreaSearch, area_map
from ganscope.engines.examiner import Examiner
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.engines.regions import stills
from ganscope.engines.regions.names import region_names
from ganscope.engines.regions.texture import area, shared_area
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.calibration import Calibration
from tests.pictures import photo

AREA = (380, 40, 540, 200)


def with_an_area():
    image, fading = photo(), Image.radial_gradient("L").point(lambda level: 6 * (180 - level))
    image.paste(photo("chelsea").crop((120, 60, 280, 220)), AREA, fading.resize((160, 160)))
    return image


@pytest.fixture(scope="module")
def examiner():
    return Examiner(Settings.current(["backbone"], device="cpu"))


@pytest.mark.parametrize("size", [(130, 130), (2000, 130)])
def test_the_map_spans_a_picture_of_any_shape(size):
    scores = area_map(photo().resize(size)).scores
    assert scores.shape == (GRID, GRID)
    assert 0 < scores.min() < scores.max() < 1


@given(st.sampled_from(ORIENTATIONS))
def test_a_grid_is_turned_back_as_its_picture_was(orientation):
    grid = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert (orientation.grid_before(np.asarray(orientation.apply(Image.fromarray(grid)))) == grid).all()


def test_a_pasted_area_is_found_any_way_up_and_none_in_the_photo(examiner):
    found = examiner.foreign_area(Picture(with_an_area()))
    assert shared_area(found, AREA) > 0.4 * max(area(found), area(AREA))
    turned = ORIENTATIONS[5].apply(with_an_area())
    assert ORIENTATIONS[5].box_before(examiner.foreign_area(Picture(turned)), turned.size) == found
    assert area_map(with_an_area()).foreign_area == pytest.approx(found, abs=1)
    assert examiner.foreign_area(Picture(photo())) is None


def test_a_batch_gives_each_picture_its_own_answer(monkeypatch):
    monkeypatch.setattr("ganscope.engines.backbone.area_map._VIEWS_AT_ONCE", 2)
    search = AreaSearch(torch.device("cpu"))
    plain, edited = (search.prepare(Picture(image), None) for image in (photo(), with_an_area()))
    assert search.score([plain, edited, edited]) == [*search.score([plain]), *2 * search.score([edited])]


@pytest.mark.parametrize(("clear_below", "verdicts"), [(99, ("no_artifacts_found", "inconclusive")), (-99, None)])
def test_only_a_picture_that_would_be_cleared_is_searched_and_an_area_stops_that(
    analyser, monkeypatch, clear_below, verdicts
):
    weigh = Calibration.weigh
    monkeypatch.setattr(Calibration, "weigh", lambda *its: replace(weigh(*its), clear_below=clear_below))
    if not verdicts:
        monkeypatch.setattr(stills.Examiner, "foreign_area", lambda *_: pytest.fail("It was searched."))
    plain, edited = (analyser.analyse_picture("", Picture(image)) for image in (photo(), with_an_area()))
    assert (plain.verdict, edited.verdict) == (verdicts or ("inconclusive", "inconclusive"))
    assert region_names(edited) == (["the area that differs"] if verdicts else [])
