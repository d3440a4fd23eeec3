import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QRectF, Qt

from ganscope.app.wording import MAP_CAUTION, outcome_label
from ganscope.engines.finding import AreaMap
from ganscope.engines.record import Region
from ganscope.resources import RESOURCES
from tests.pictures import noise, photo, portrait, upsampled_twice, write_video

LEFT = Qt.MouseButton.LeftButton


def test_a_click_selects_a_region_for_the_verdict_spectrum_and_face(with_faces, show, saved, qtbot, wait, at, press):
    page = Image.new("RGB", (900, 480), "white")
    page.paste(portrait(), (60, 100))
    page.paste(Image.open(RESOURCES / "samples" / "coffee-simulated.png"), (440, 50))
    inspector = show(saved(page))
    image, card, whole = inspector.image, inspector.card, inspector.card.title.text()
    assert len(image.outlines.regions) >= 2
    for point, faces in (((70, 340), True), ((600, 200), False)):
        qtbot.mouseClick(image.canvas.viewport(), LEFT, pos=at(image.canvas, *point))
        name, region, _ = image.selected
        assert region.box[0] <= point[0] <= region.box[2]
        assert card.title.text() == f"{outcome_label(region.verdict)}: {name}"
        wait(lambda: not inspector.background.busy)
        assert inspector.spectrum.caption.text().startswith("This part")
        assert ("Evidence for" in card.evidence.text()) == (region.verdict == "likely_generated")
        assert ("No face" not in inspector.face.summary.text()) == faces
    assert (region.verdict, bool(inspector.spectrum.power.peaks())) == ("likely_generated", True)
    press(Qt.Key.Key_Escape)
    assert (image.selected, card.title.text(), inspector.isVisible()) == (None, whole, True)
    press("r")
    assert image.selected == inspector.focus.regions[0]


def test_a_dragged_area_gets_its_own_spectrum_and_a_verdict_that_can_be_kept(window, show, saved, wait, qtbot, at):
    picture = noise(512, 512)
    picture.paste(upsampled_twice(160, 160), (0, 0))
    inspector = show(saved(picture))
    image, focus, canvas = inspector.image, inspector.focus, inspector.image.canvas
    image.drag_area.click()
    wait(lambda: inspector.spectrum.caption.text().startswith("This part"))
    qtbot.mousePress(canvas.viewport(), LEFT, pos=at(canvas, 4, 4))
    for corner in (60, 120):
        qtbot.wait(30)
        qtbot.mouseMove(canvas.viewport(), at(canvas, corner, corner))
    assert (focus.area_record, focus.keep.isVisible()) == (None, False)
    qtbot.wait(30)
    qtbot.mouseMove(canvas.viewport(), at(canvas, 150, 150))
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=at(canvas, 150, 150))
    box = image.area_box
    assert box == pytest.approx((4, 4, 150, 150), abs=4)
    wait(lambda: focus.area_record and not inspector.background.busy)
    assert inspector.spectrum.power.peaks()
    verdict = focus.area_record.verdict
    assert inspector.card.title.text() == f"{outcome_label(verdict)}: dragged area"

    focus.keep.click()
    marks = window.commands.session.case.marks
    assert [(kept.region.box, kept.region.verdict) for kept in marks.kept_regions(inspector.row.id)] == [(box, verdict)]
    assert inspector.card.title.text().endswith("kept area 1")
    focus.drop.click()
    assert (marks.kept_regions(inspector.row.id), image.outlines.regions) == ([], [])


def test_map_covers_the_whole_picture_has_a_legend_and_never_outlives_its_picture(show, saved, wait, press, at):
    image = show(saved(photo())).image
    press("m")
    wait(lambda: image.map_note.text() != "Making the map…")
    assert (image.map_note.text(), image.legend.isVisible()) == (MAP_CAUTION, True)
    assert image.map.mapRectToParent(QRectF(image.map.pixmap().rect())).getRect() == pytest.approx((0, 0, 600, 400))
    image.lay_map(AreaMap(np.array([[0.0, 0, 1, 1]]), (2, 4, 20, 10)))
    outline = image.map.outline
    assert image.map.mapRectToParent(outline.rect()).getRect() == pytest.approx((2, 4, 18, 6))
    with_map = image.canvas.grab().toImage()
    press("m")
    without = image.canvas.grab().toImage()
    left, right = (at(image.canvas, x, 200) for x in (60, 540))
    assert with_map.pixelColor(left).blue() > without.pixelColor(left).blue()
    assert with_map.pixelColor(right).green() < without.pixelColor(right).green()
    assert show(saved(portrait(), "next.png")).image.map.scores is None


def test_timeline_opens_frames_and_a_span_opens_its_own(window, show, wait, qtbot, at, tmp_path, monkeypatch):
    frames = [photo().crop((0, 0, 256, 192))] * 16 + [photo("rocket").crop((0, 0, 256, 192))] * 16
    span, session = Region("span", (0, 0, 256, 192), 0.999, "likely_generated", 2.0, 4.0), window.commands.session
    stored = session.record
    monkeypatch.setattr(session, "record", lambda row: (record := stored(row)) and replace(record, regions=[span]))
    inspector = show(write_video(tmp_path / "clip.mp4", frames))
    timeline, image = inspector.timeline, inspector.image

    def shows(frame):
        wait(lambda: image.preview)
        return np.abs(np.asarray(image.preview.image, float) - frame).mean() < 6

    assert [shaded.getRegion() for shaded in timeline.spans] == [(2.0, 4.0)]
    qtbot.mouseClick(timeline.viewport(), LEFT, pos=at(timeline, 0.5, 0.5))
    assert (shows(frames[0]), image.outlines.regions) == (True, [])
    image.select_next()
    assert (shows(frames[-1]), len(image.outlines.regions)) == (True, 1)
    assert "from 2.0 to 4.0 s" in inspector.card.title.text()
