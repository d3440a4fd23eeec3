import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.trainers.data import pasting
from ganscope.trainers.data.dataset import list_folder
from ganscope.trainers.data.pasting import Paste, pasted
from tests.pictures import photo, save_all


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    save_all(folder := tmp_path_factory.mktemp("photos"), [photo().resize((300, 200)), photo("chelsea")])
    return list_folder(folder, fake=False)


@given(seed=st.integers(0, 10_000))
def test_an_area_has_its_share_and_changes_nothing_outside_its_mask(photos, monkeypatch, seed):
    monkeypatch.setattr(pasting, "randomly_compressed", lambda image, _: image)
    image, mask = map(np.asarray, pasted(Paste(seed, *photos, shares=(0.1, 0.1))))
    untouched, empty = map(np.asarray, pasted(Paste(seed, photos[0], None)))
    assert (mask.mean() / 255, empty.max()) == (pytest.approx(0.1, abs=0.01), 0)
    assert (image == untouched)[mask == 0].all()
    assert (image != untouched)[mask > 200].mean() > 0.8
