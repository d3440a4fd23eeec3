import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QPointF, Qt

from ganscope.app.gui.views import focus
from ganscope.app.gui.views.comparison import ComparisonDialog
from ganscope.app.gui.views.face_overlay import FaceOverlay
from ganscope.app.gui.views.mean_spectrum import MeanSpectrum
from ganscope.engines.problems import Problem
from ganscope.engines.record import ErrorRates, Outcomes, Peak, Reason
from tests.pictures import checkered, crops, encoded, photo, portrait, save_all, upsampled_twice


def test_picture_gets_most_of_the_window_and_the_error_rates_stay_in_view(window, show, saved, qtbot):
    inspector = show(saved(portrait()))
    directions = ["not_examined", "against", "for"] * 6
    rates = ErrorRates(
        "a test set", 900, 3, 400, 300, 8, {"today": Outcomes(200, 120, 6), "gan": Outcomes(200, 180, 2)}
    )
    record = replace(
        inspector.record, evidence=[Reason("k", one, f"<{one}> " * 9) for one in directions], error_rates=rates
    )
    card = inspector.card
    card.show_record(record)
    qtbot.wait(10)
    assert card.headline.text() == record.headline
    places = [
        card.evidence.text().index(part) for part in ("Evidence for", "&lt;for&gt;", "Evidence against", "Not examined")
    ]
    assert places == sorted(places)
    assert "Today&#x27;s generators" in card.rates.text()
    assert card.rates.visibleRegion().boundingRect().height() >= card.rates.heightForWidth(card.rates.width())
    assert (window.width(), window.height()) == (1366, 700)
    assert inspector.image.width() > 0.6 * window.width()


def test_spectrum_stands_beside_a_typical_one_on_one_scale_and_obeys_its_controls(show, saved, wait):
    inspector = show(saved(upsampled_twice(256, 256)))
    view = inspector.spectrum
    assert (0.25, 0.25) in {(label.x(), label.y()) for label in view.map.labels.childItems()}
    assert (view.typical.isVisible(), view.typical.labels.childItems()) == (True, [])
    assert list(view.typical.picture.levels) == list(view.map.picture.levels)
    view.map.scene().sigMouseMoved.emit(view.map.box.mapViewToScene(QPointF(0.75, 0.5)))
    assert view.readout.text().startswith("+0.250, +0.000 cycles a pixel · period 4.0 px")
    on_map, on_profile = (dict(plot.getAxis("bottom")._tickLevels[0]) for plot in (view.map, view.profiles))
    assert on_map[0.75] == on_profile[0.25] == "1/4"
    span = np.ptp(view.map.picture.levels)
    view.contrast.setValue(100)
    assert np.ptp(view.map.picture.levels) < span
    for change in (view.residual.click, lambda: view.channel.setCurrentText("Blue")):
        before = view.power
        change()
        wait(lambda before=before: view.power is not before)
        assert not np.allclose(view.power.decibels, before.decibels)
    view.map.show_power(view.power, [Peak(9 / 16, 0.5, "sixteenth", 5)])
    assert sorted(view.map.decoder_grid.data["x"]) == [7 / 16, 9 / 16]


def test_a_missing_file_shows_nothing_of_the_file_before(window, workspace, folder, wait, press, qtbot):
    inspector = workspace.inspect()
    inspector.enlarge.click()
    wait(lambda: inspector.spectrum.power)
    qtbot.wait(100)
    plot = inspector.spectrum.profiles
    corner = plot.mapTo(window, plot.rect().topLeft())

    def coloured_pixels():
        """Of what is on the screen: grabbing the widget would paint it afresh."""
        qtbot.wait(100)
        drawn = window.screen().grabWindow(window.winId(), corner.x(), corner.y(), 150, plot.height()).toImage()
        return sum(drawn.pixelColor(x, y).saturation() > 100 for x in range(150) for y in range(drawn.height()))

    assert coloured_pixels() > 50
    (folder / "003.png").unlink()
    press("jjj")
    wait(lambda: "no longer at this path" in inspector.card.caution.text() and not inspector.background.busy)
    assert (coloured_pixels(), inspector.image.preview, inspector.spectrum.power) == (0, None, None)


def test_face_view_leads_with_where_the_score_falls(with_faces, show, saved):
    inspector = show(saved(portrait()))
    face, image = inspector.face, inspector.image
    assert len(image.landmarks.points.data) == len(face.usual.data) + len(face.unusual.data) == 68
    assert face.marker.value() == inspector.record.faces[0].score
    assert "of real faces and" in face.summary.text()
    image.show_landmarks.click()
    assert image.landmarks.isVisible()
    show(saved(photo("rocket"), "rocket.png"))
    assert len(image.landmarks.points.data) == 0
    assert "No frontal face" in face.summary.text()


def test_file_view_has_facts_history_the_thumbnail_and_searchable_tags(show, tmp_path, wait):
    thumbnail = encoded(photo("rocket").resize((160, 107)), "JPEG")
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0110: "<b>Model 9</b>", 0x013B: "Artist's name"})
    first = exif.tobytes()[6:]
    order, count = ("little" if first[:2] == b"II" else "big"), 3

    def number(value, size=4):
        return value.to_bytes(size, order)

    link = 8 + 2 + 12 * count
    entries = [
        number(tag, 2) + number(4, 2) + number(1) + number(value)
        for tag, value in ((0x201, len(first) + 30), (0x202, len(thumbnail)))
    ]
    tiff = (
        first[:link] + number(len(first)) + first[link + 4 :] + number(2, 2) + b"".join(entries) + number(0) + thumbnail
    )
    photo().save(tmp_path / "doctored.jpg", exif=b"Exif\0\0" + tiff)
    inspector = show(tmp_path / "doctored.jpg")
    inspector.show_tab("File")
    view = inspector.file
    wait(lambda: "Embedded thumbnail" in view.summary.toPlainText())
    assert all(
        part in view.summary.toPlainText() for part in ("<b>Model 9</b>", inspector.record.sha256, "history shows")
    )
    assert view.summary.toHtml().count("<img") == 2
    view.search.setText("artist's")
    assert (view.tags.isVisible(), view.tags.topLevelItemCount()) == (True, 1)


def test_noise_views_follow_the_picture_and_say_what_they_cannot_show(show, saved, wait):
    inspector = show(saved(photo()))
    noise, seen = inspector.noise, []
    assert noise.canvas.preview is None
    inspector.image.canvas.zoom(4)
    inspector.show_tab("Noise")
    for button in noise.kind.buttons.values():
        button.click()
        wait(lambda: noise.canvas.preview)
        seen.append((noise.caution.text(), noise.canvas.preview.image.tobytes()))
    assert all(one != other for one, other in zip(*seen, strict=True))
    noise.canvas.box.translateBy(x=40)
    noise.canvas.lead()
    assert noise.canvas.box.viewRect().center().x() == pytest.approx(340, abs=1)
    assert inspector.image.canvas.box.viewRect().center().x() == pytest.approx(340, abs=1)


def test_film_strip_steps_by_key_and_click_and_a_mark_keeps_the_zoom(workspace, press, qtbot, wait):
    inspector, strip = workspace.inspect(), workspace.film_strip
    press(Qt.Key.Key_Right)
    assert inspector.row.name == "001.png"
    qtbot.mouseClick(strip, Qt.MouseButton.LeftButton, pos=strip.places()[3].center())
    wait(lambda: inspector.image.preview)
    press("+")
    zoomed = inspector.image.canvas.box.viewRect()
    press("g")
    assert (inspector.row.name, inspector.row.finding) == ("003.png", "generated")
    assert inspector.image.preview
    assert inspector.image.canvas.box.viewRect() == zoomed


def test_zoom_reaches_single_pixels_of_a_picture_over_256_megabytes(show, saved, window, wait, at):
    image = Image.new("RGB", (9000, 8000), "blue")
    image.putpixel((4500, 4000), (255, 0, 0))
    canvas = show(saved(image, compress_level=1)).image.canvas
    for _ in range(9):
        window.menu_actions["Zoom in"].trigger()
    wait(lambda: canvas.grab().toImage().pixelColor(at(canvas, 4500.5, 4000.5)).name() == "#ff0000")
    assert canvas.grab().toImage().pixelColor(at(canvas, 4501.5, 4000.5)).name() == "#0000ff"


def test_any_view_saves_as_a_picture_but_only_over_another_view(show, saved, window, answer_dialogs, tmp_path):
    show(evidence := saved(portrait()))
    answer_dialogs(tmp_path / "view.png")
    for name in ("Picture", "Verdict", "Spectrum", "Face", "Noise", "File"):
        window.menu_actions[f"{name}…"].trigger()
        assert np.asarray(Image.open(tmp_path / "view.png").convert("L")).std() > 3
    (tmp_path / "link").symlink_to(tmp_path)
    for taken in (evidence, tmp_path / "link" / evidence.name, saved(photo(), "holiday.png")):
        before = taken.read_bytes()
        answer_dialogs(taken)
        with pytest.raises(Problem, match="never overwritten"):
            window.commands.views.save_view("Picture")
        assert taken.read_bytes() == before


def test_unreadable_file_shows_its_cause_and_no_stale_picture(show, saved, window, wait, tmp_path):
    inspector = show(saved(portrait()))
    (tmp_path / "void.png").write_bytes(b"")
    window.open_paths([str(tmp_path / "void.png")])
    wait(lambda: "empty" in inspector.card.headline.text())
    assert (inspector.image.preview, inspector.spectrum.power, inspector.card.evidence.text()) == (None, None, "")


def test_error_in_a_background_job_reaches_the_window(show, saved, wait, monkeypatch):
    inspector = show(saved(portrait()))
    monkeypatch.setattr(focus, "mean_power", lambda *_, **__: 1 / 0)
    inspector.image.drag_area.click()
    wait(lambda: "ZeroDivisionError" in inspector.spectrum.caption.text())


def test_two_files_compare_with_linked_zoom(window, scan, wait, tmp_path):
    scan(2, save_all(tmp_path / "two", crops(2))).triage.view.selectAll()
    window.menu_actions["Compare two files"].trigger()
    comparison = window.findChild(ComparisonDialog)
    wait(lambda: all(view.power for view in comparison.spectra))
    for first, second in ([view.canvas for view in comparison.images], [view.map for view in comparison.spectra]):
        before = second.box.viewRect().width()
        first.zoom(4)
        assert second.box.viewRect().width() == pytest.approx(before / 4, rel=0.1)


def test_mean_spectrum_counts_only_the_files_that_it_read(window, scan, wait, tmp_path):
    folder = save_all(tmp_path / "four", [*map(checkered, crops(3)), photo().resize((100, 100))])
    scan(4, folder).triage.view.selectAll()
    (folder / "000.png").unlink()
    window.menu_actions["Mean spectrum"].trigger()
    mean = window.findChild(MeanSpectrum)
    wait(lambda: mean.spectrum.power)
    assert (mean.spectrum.power.tiles, bool(mean.spectrum.power.peaks())) == (2, True)
    assert mean.summary.text() == "The mean of 2 of the 4 selected files"


def test_faces_are_overlaid_where_they_lie(with_faces, window, scan, tmp_path):
    shifted = photo("astronaut").crop((160, 0, 416, 256))
    scan(3, save_all(tmp_path / "faces", [portrait(), shifted, photo("rocket")])).triage.view.selectAll()
    window.menu_actions["Overlay faces"].trigger()
    overlay = window.findChild(FaceOverlay)
    assert overlay.summary.text().startswith("2 faces in 3 files")
    assert abs(np.diff(overlay.eyes.data["x"][:2])) == pytest.approx(64 / 256, abs=0.02)
