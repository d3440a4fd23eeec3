import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from ganscope.app.gui import workspace as workspace_module
from ganscope.app.gui.comparison import Comparison, MeanSpectrum
from ganscope.app.gui.help import HelpDialog
from ganscope.app.gui.plots import to_pixmap
from ganscope.engines.problems import Problem
from tests.conftest import ROOT
from tests.dropping import drop
from tests.pictures import checkered, crops, noise, photo, portrait, save_all, upsampled_twice, write_video


@pytest.fixture
def saved(tmp_path):
    def save(image, name="picture.png"):
        image.save(tmp_path / name)
        return tmp_path / name

    return save


def at(canvas, x, y):
    return canvas.mapFromScene(canvas.plotItem.getViewBox().mapViewToScene(QPointF(x, y)))


def test_window_appears_before_numpy_and_never_imports_torch():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from ganscope.app.gui.main_window import MainWindow
application = QApplication()
window = MainWindow()
window.show()
print("numpy" in sys.modules)
import ganscope.app.gui.commands
print({"torch", "cv2", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["False", "set()"]


@pytest.mark.parametrize("way", ["menu", "drop", "paste", "sample"])
def test_every_way_of_opening_ends_in_a_verdict(window, wait, saved, answer_dialogs, way):
    if way == "menu":
        answer_dialogs(saved(portrait()))
        window.menu_actions["Open…"].trigger()
    elif way == "drop":
        assert drop(window, saved(portrait())) == Qt.DropAction.CopyAction
    elif way == "paste":
        QGuiApplication.clipboard().setPixmap(to_pixmap(portrait()))
        window.menu_actions["Paste"].trigger()
    else:
        window.welcome.samples[0].click()
    workspace = window.commands.workspace
    wait(lambda: workspace.spectrum.power and workspace.triage.current.complete)
    assert window.pages.currentWidget() is workspace
    assert workspace.card.headline.text()[2:].lower() == workspace.record.verdict.replace("_", " ")
    assert way == "sample" or np.array_equal(workspace.image.preview.image, portrait())
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700


def test_dropped_web_address_is_not_fetched(window):
    drop(window, QUrl("http://127.0.0.1/picture.png"))
    assert "fetches nothing" in window.banner.message.text()


def test_face_shows_in_the_picture_and_among_real_faces(show, saved):
    workspace = show(saved(portrait()))
    assert len(workspace.image.points.data) == len(workspace.face.usual.data) + len(workspace.face.unusual.data) == 68
    assert all(value.text()[-1].isdigit() for _, value in workspace.card.engines.values())
    assert workspace.record.sha256 in workspace.file.toPlainText()
    workspace.image.landmarks.click()
    workspace.image.heat.click()
    assert (workspace.image.points.isVisible(), workspace.image.tiles.isVisible()) == (False, True)
    assert len(workspace.image.tiles.childItems()) == len(workspace.record.spectrum.tiles) == 4
    show(saved(photo("rocket"), "rocket.png"))
    assert len(workspace.image.points.data) == 0
    assert "No frontal face" in workspace.face.summary.text()


def test_spectrum_marks_peaks_and_obeys_its_controls(show, saved, wait, qtbot):
    view = show(saved(upsampled_twice(256, 256))).spectrum
    assert {(0.25, 0.25), (0.75, 0.75)} <= {(label.x(), label.y()) for label in view.labels.childItems()}
    view.canvas.scene().sigMouseMoved.emit(view.canvas.box.mapViewToScene(QPointF(0.75, 0.5)))
    assert view.readout.text().startswith("+0.250, +0.000 cycles/px · period 4.0 px")
    assert all(len(curve.xData) == 128 for curve in view.curves.values())
    span = np.ptp(view.picture.levels)
    view.contrast.setValue(100)
    assert np.ptp(view.picture.levels) < span
    for change in (view.residual.click, lambda: view.channel.setCurrentText("Blue")):
        before = view.power
        change()
        wait(lambda before=before: view.power is not before)
        assert not np.allclose(view.power.decibels, before.decibels)


def test_dragged_region_shows_its_own_spectrum(show, saved, wait, qtbot):
    image = noise(512, 512)
    image.paste(upsampled_twice(128, 128), (0, 0))
    workspace = show(saved(image))
    canvas = workspace.image.canvas
    workspace.image.region.click()
    wait(lambda: workspace.spectrum.caption.text().startswith("Region"))
    assert not workspace.spectrum.power.peaks()
    qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, 4, 4))
    for corner in (60, 110):
        qtbot.wait(30)
        qtbot.mouseMove(canvas.viewport(), at(canvas, corner, corner))
    qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=at(canvas, 110, 110))
    assert workspace.image.region_box() == pytest.approx((4, 4, 110, 110), abs=4)
    wait(lambda: workspace.spectrum.power.peaks())


def test_zoom_reaches_single_pixels_of_a_picture_over_256_megabytes(show, saved, window, wait):
    image = Image.new("RGB", (9000, 8000), "blue")
    image.putpixel((4500, 4000), (255, 0, 0))
    canvas = show(saved(image)).image.canvas
    for _ in range(9):
        window.menu_actions["Zoom in"].trigger()
    wait(lambda: canvas.grab().toImage().pixelColor(at(canvas, 4500.5, 4000.5)).name() == "#ff0000")
    assert canvas.grab().toImage().pixelColor(at(canvas, 4501.5, 4000.5)).name() == "#0000ff"


@pytest.mark.parametrize("name", ["Image", "Spectrum", "Face", "File", "Verdict"])
def test_any_view_saves_as_a_picture_but_never_over_evidence(show, saved, window, answer_dialogs, tmp_path, name):
    show(saved(portrait()))
    answer_dialogs(tmp_path / "view.png")
    window.menu_actions[f"{name}…"].trigger()
    assert np.asarray(Image.open(tmp_path / "view.png").convert("L")).std() > 5
    answer_dialogs(tmp_path / "picture.png")
    with pytest.raises(Problem, match="never overwritten"):
        window.commands.save_view(name)


def test_unreadable_file_shows_its_cause_and_no_stale_picture(show, saved, window, wait, tmp_path):
    workspace = show(saved(portrait()))
    (tmp_path / "cut.png").write_bytes((tmp_path / "picture.png").read_bytes()[:999])
    window.open_paths([str(tmp_path / "cut.png")])
    wait(lambda: "truncated" in workspace.card.meaning.text())
    assert (workspace.image.preview, workspace.spectrum.power) == (None, None)


def test_error_in_a_background_job_reaches_the_window(show, saved, window, wait, monkeypatch):
    workspace = show(saved(portrait()))
    monkeypatch.setattr(workspace_module, "mean_power", lambda *_, **__: 1 / 0)
    workspace.image.region.click()
    wait(lambda: "ZeroDivisionError" in workspace.spectrum.caption.text())
    window.commands.session.use(device="mps")
    window.open_paths([str(saved(photo(), "other.png"))])
    wait(lambda: "no MPS device" in window.banner.message.text())


def test_markup_in_a_name_stays_text(show, saved, window):
    workspace = show(saved(portrait(), "<img src=x>.png"))
    showing = [label for label in window.findChildren(QLabel) if "<img" in label.text()]
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    assert "<img src=x>.png" in workspace.file.toPlainText()
    assert "&lt;img src=x&gt;" in workspace.triage.model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_click_on_the_timeline_opens_that_frame(show, wait, qtbot, tmp_path):
    frames = [photo().crop((0, 0, 256, 192))] * 8 + [photo("rocket").crop((0, 0, 256, 192))] * 8
    workspace = show(write_video(tmp_path / "clip.mp4", frames))
    for seconds, frame in ((0.25, frames[0]), (1.75, frames[-1])):
        qtbot.mouseClick(
            workspace.timeline.viewport(), Qt.MouseButton.LeftButton, pos=at(workspace.timeline, seconds, 0.5)
        )
        wait(lambda: workspace.image.preview)
        assert np.abs(np.asarray(workspace.image.preview.image, float) - frame).mean() < 6


def test_two_files_compare_with_linked_zoom_and_many_average(window, wait, tmp_path):
    window.open_paths([str(save_all(tmp_path / "two", map(checkered, crops(2))))])
    triage = window.commands.workspace.triage
    wait(lambda: [row.complete for row in triage.model.rows.values()] == [True, True])
    triage.table.selectAll()
    window.menu_actions["Compare two files"].trigger()
    comparison = window.findChild(Comparison)
    wait(lambda: all(view.power for view in comparison.spectra))
    for first, second in (comparison.images, comparison.spectra):
        before = second.canvas.box.viewRect().width()
        first.canvas.zoom(4)
        assert second.canvas.box.viewRect().width() == pytest.approx(before / 4, rel=0.1)
    window.menu_actions["Mean spectrum of selection"].trigger()
    mean = window.findChild(MeanSpectrum).spectrum
    wait(lambda: mean.power)
    assert (mean.power.tiles, bool(mean.power.peaks())) == (2, True)


def test_help_explains_the_spectrum_with_pictures(window):
    window.menu_actions["How to read the evidence"].trigger()
    browser = window.findChild(HelpDialog).browser
    assert "1/4" in browser.toPlainText()
    assert "<img" in browser.toHtml()
