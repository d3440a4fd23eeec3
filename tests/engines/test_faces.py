import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.faces.view import face_view
from ganscope.engines.landmarks.search import FaceSearch
from ganscope.engines.media.orientation import QUARTER_TURNS
from ganscope.engines.media.picture import Picture
from tests.pictures import photo, portrait


def in_a_scene():
    scene = photo().resize((1100, 800))
    scene.paste(portrait(), (600, 300), Image.radial_gradient("L").point(lambda level: 4 * (180 - level)))
    return scene


@given(st.sampled_from(QUARTER_TURNS), st.sampled_from([None, "face"]))
def test_a_face_is_read_upright_however_it_lies(turn, region):
    upright, turned = (face_view(Picture(image), region).pixels for image in (portrait(), turn.apply(portrait())))
    differences = [np.abs(np.rot90(turned, quarters) - upright.astype(int)).mean() for quarters in range(4)]
    assert np.argmin(differences) == 0


def test_a_portraits_surroundings_are_not_read():
    framed = portrait()
    framed.paste("red", (0, 244, 256, 256))
    assert not (face_view(Picture(framed), None).pixels == (255, 0, 0)).all(axis=2).any()


@pytest.mark.parametrize(("image", "engines"), [(portrait, ["faces backbone"]), (in_a_scene, ["backbone", "faces"])])
def test_a_face_is_read_once_with_its_portrait_or_as_a_part_of_its_scene(analyser, image, engines):
    parts = analyser.parts_of(Picture(image()))
    read = [" ".join(one for one in ("faces", "backbone") if part.examination.findings[one].logits) for part in parts]
    assert read == engines


def test_engines_share_one_search_for_faces(analyser, monkeypatch):
    searches, search = [], FaceSearch.faces
    monkeypatch.setattr(FaceSearch, "faces", lambda *its: searches.append(its) or search(*its))
    analyser.parts_of(Picture(portrait()))
    assert len(searches) == 1
