from contextlib import closing

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.views import whole_view
from ganscope.engines.faces.detector import FaceDesign
from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.scoring_workers import ScoringWorkers
from ganscope.engines.media.picture import Picture
from ganscope.engines.settings import Settings
from ganscope.engines.spare_cores import side_by_side, using
from tests.engines.jobs import errands
from tests.pictures import PHOTOS, photo
from tests.waiting import until

CPU = torch.device("cpu")


@given(st.lists(st.integers()), st.integers(1, 20))
def test_answers_come_in_order_on_any_number_of_cores(items, cores):
    with using(cores):
        assert side_by_side(str, items) == list(map(str, items))


def test_a_failure_on_a_borrowed_core_reaches_the_caller():
    with using(2), pytest.raises(ZeroDivisionError):
        side_by_side(lambda number: 1 / number, [1, 0, 2])


def test_features_are_the_same_to_the_bit_on_borrowed_cores():
    backbone = Backbone(BackboneDesign().first, CPU)
    views = np.stack([whole_view(Picture(photo(name))) for name in PHOTOS[:3]])
    with using(3):
        borrowed = backbone.features(views)
    assert torch.equal(borrowed, backbone.features(views))


def test_engines_that_read_the_same_network_share_its_blocks():
    textures, faces = (Backbone(one, CPU)._network._blocks for one in (BackboneDesign().second, FaceDesign().reading))
    assert textures == faces[: len(textures)]


def test_only_a_small_job_borrows_cores_and_only_those_of_idle_workers(tmp_path):
    settings = Settings.current(device="cpu")
    with closing(ScoringWorkers(3, Setup())) as pool:
        assert pool.submit(errands.threads_used, settings, pictures=50).result() == 1
        until(lambda: not pool._workers.turns)
        assert pool.submit(errands.threads_used, settings).result() == 3
        pool._workers.submit(errands.hold, tmp_path / "marker")
        assert pool.submit(errands.threads_used, settings).result() == 1
