import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.landmarks.alignment import rotation
from ganscope.engines.landmarks.crops import portrait_box
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Face
from ganscope.engines.regions.names import face_number, region_names
from tests.composing import generated, page, pasted, quick_analyser, real, records_of, zipped
from tests.pictures import encoded, photo, portrait, write_video


def judged(image):
    return quick_analyser().analyse_picture("", Picture(image))


def pair():
    return pasted(pasted(page((1000, 900)), real("chelsea").resize((200, 130)), (40, 60)), generated(), (61, 203))


def test_a_picture_in_a_screenshot_scores_as_it_does_alone_and_is_named():
    record = judged(pair())
    _, second = record.regions
    assert (second.box, second.score, second.verdict) == (
        (61, 203, 317, 459),
        judged(generated()).score,
        record.verdict,
    )
    assert (record.verdict, region_names(record)) == ("likely_generated", ["picture 1", "picture 2"])
    assert "picture 2" in record.headline
    assert all(61 <= tile.x <= 317 - 128 and 203 <= tile.y <= 459 - 128 for tile in record.spectrum.tiles)


def test_a_round_picture_is_accused():
    record = judged(pasted(page(), generated(), (70, 90), round=True))
    assert (record.verdict, record.regions[0].round) == ("likely_generated", True)


@pytest.mark.parametrize("orientation", ORIENTATIONS[1:])
def test_a_turned_or_mirrored_screenshot_has_the_same_regions(orientation):
    screenshot = pasted(pair(), real("rocket").resize((190, 190)), (270, 60), round=True)
    turned = orientation.apply(screenshot)
    found = {orientation.box_before(region.box, turned.size) for region in judged(turned).regions}
    assert found == {region.box for region in judged(screenshot).regions}


def test_text_is_no_evidence():
    record = judged(page())
    assert (record.verdict, record.score, "text and interface" in record.headline) == ("inconclusive", None, True)


def test_each_face_of_a_group_is_a_region_under_its_number(analyser):
    group = photo("rocket").resize((1100, 700))
    for left, side in ((40, 300), (560, 400)):
        fading = Image.radial_gradient("L").point(lambda level: 3 * (180 - level)).resize((side, side))
        group.paste(portrait().resize((side, side)), (left, 150), fading)
    record = analyser.analyse_picture("", Picture(group))
    assert region_names(record) == ["face 1", "face 2"]
    for region in record.regions:
        left, _, right, _ = record.faces[face_number(region.box, record.faces)].box
        assert region.box[0] < left < right < region.box[2]
        assert region.verdict


@given(st.floats(-0.2, 0.2), st.integers(256, 1024))
def test_the_crop_of_a_face_in_stylegans_frame_holds_nothing_from_around_that_frame(roll, side):
    points = np.zeros((68, 2))
    points[36:42], points[42:48], points[[48, 54]] = (-0.124, -0.023), (0.124, -0.023), (0, 0.24)
    face = Face((0, 0, 0, 0), (points @ rotation(roll).T * side + 1000).tolist())
    left, top, right, bottom = portrait_box(face, (2000, 2000))
    assert 1000 - side / 2 < min(left, top) < max(right, bottom) < 1000 + side / 2
    assert right - left == bottom - top > 0.9 * side


@pytest.mark.parametrize("member", ["", "!/a.png"])
def test_a_dragged_area_gets_a_verdict_of_its_own(tmp_path, member):
    content = encoded(pair())
    (path := tmp_path / "a").write_bytes(zipped([("a.png", content)]) if member else content)

    def drag(box, sha256=None):
        return quick_analyser().analyse_region(f"{path}{member}", sha256 or hashlib.sha256(content).hexdigest(), box)

    record = drag((61, 203, 317, 459))
    (region,) = record.regions
    assert (region.kind, region.verdict, region.score) == ("area", "likely_generated", judged(generated()).score)
    assert (record.width, record.height) == (1000, 900)
    assert drag((470, 500, 2000, 2000)).regions[0].box == (470, 500, 1000, 900)
    assert "text and interface" in drag((470, 500, 1000, 900)).headline
    assert "too small" in drag((70, 210, 90, 230)).headline
    assert "outside" in drag((-50, -50, 0, 0)).error
    assert "changed" in drag((61, 203, 317, 459), "0" * 64).error


def test_an_area_of_a_video_keeps_its_time(tmp_path):
    (video,) = records_of(write_video(tmp_path / "a.mp4", [real()] * 9))
    (region,) = quick_analyser().analyse_region(video.path, video.sha256, (0, 0, 200, 200), 0.5).regions
    assert (region.from_seconds, region.verdict) == (0.5, "inconclusive")
