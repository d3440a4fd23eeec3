import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin
from PySide6.QtCore import Qt

from ganscope.app.casework.rows import Row
from ganscope.app.gui.triage import thumbnails
from ganscope.app.gui.triage.badges import file_badges
from ganscope.app.gui.triage.page import TriagePage
from ganscope.app.scanning.miniatures import Miniatures
from ganscope.engines.registry import ENGINES
from tests.pictures import crops, encoded, photo

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def cell(triage, position, field):
    return triage.files.index(position, triage.files.section_of(field)).data()


def click(qtbot, triage, position, modifier=Modifier.NoModifier):
    place = triage.gallery.visualRect(triage.files.index(position, 0)).center()
    qtbot.mouseClick(triage.gallery.viewport(), Qt.MouseButton.LeftButton, modifier, place)


@pytest.fixture
def page(qtbot):
    """The Triage mode alone, for rows that no scan need make."""
    pages = []

    def make(rows):
        pages.append(page := TriagePage(Miniatures()))
        qtbot.addWidget(page)
        page.resize(1366, 600)
        page.show()
        page.replace_rows(rows, same_case=False)
        return page

    yield make
    for one in pages:
        one.shut_down()


def test_a_folder_opens_as_a_gallery_across_the_window_under_each_verdict(window, scan, folder, wait):
    triage = scan(6, folder).triage
    assert triage.gallery.isVisible()
    assert triage.gallery.width() == window.width() == 1366
    assert [band.title for band in triage.files.bands][-2:] == ["✕ Failed", "○ Skipped"]
    wait(lambda: all(triage.tiles.thumbnails.get(triage.files.at(position)) for position in range(4)))
    columns = triage.gallery.grid.columns
    triage.tile_size.setValue(300)
    assert triage.gallery.grid.columns < columns


def test_large_pictures_get_upright_thumbnails_in_srgb_without_a_second_decoding(scan, tmp_path, wait, monkeypatch):
    folder, turned = tmp_path / "large", Image.Exif()
    folder.mkdir()
    turned[ExifTags.Base.Orientation] = 6
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    Image.new("RGB", (2000, 1000), "red").save(folder / "a.png", exif=turned, icc_profile=red_for_blue)
    with zipfile.ZipFile(folder / "b.zip", "w") as archive:
        archive.writestr("b.gif", encoded(Image.new("RGB", (1100, 2200), "blue"), "GIF", comment=b"long" * 20_000))
    monkeypatch.delattr(thumbnails, "load_thumbnail")
    triage = scan(3, folder).triage
    rows = [row for row in map(triage.files.at, range(3)) if row.width]
    wait(lambda: all(map(triage.tiles.thumbnails.get, rows)))
    shown = [triage.tiles.thumbnails.get(row).toImage() for row in rows]
    assert [image.height() / image.width() for image in shown] == [2, 2]
    assert all(image.pixelColor(9, 9).getRgb() == pytest.approx((0, 0, 255, 255), abs=6) for image in shown)


def test_counts_filter_on_a_click_and_the_shown_file_stays_current(workspace, names):
    triage = workspace.triage
    failed = triage.filters.counts["error"]
    assert failed.text() == "✕ (1)"
    failed.click()
    assert (names(), triage.selection.current.name) == (["void.jpg"], "000.png")
    failed.click()
    triage.filters.search.setText("002.")
    assert names() == ["002.png"]
    triage.show_all.click()
    assert len(names()) == 6


def test_a_new_case_starts_with_no_filter_left_over(window, workspace, scan, folder, names):
    filters = workspace.triage.filters
    filters.counts["error"].click()
    filters.search.setText("nothing like it")
    filters.trait.setCurrentText("Has a note")
    window.menu_actions["New case"].trigger()
    scan(6, folder)
    assert len(names()) == 6
    assert (filters.search.text(), filters.counts["error"].isChecked(), filters.trait.currentIndex()) == ("", False, 0)


def test_mouse_and_keys_select_as_in_a_file_manager(workspace, qtbot, press):
    triage = workspace.triage

    def selected():
        return sorted(row.name[:3] for row in triage.selection.rows)

    click(qtbot, triage, 1)
    click(qtbot, triage, 3, Modifier.ShiftModifier)
    assert selected() == ["001", "002", "003"]
    click(qtbot, triage, 2, Modifier.ControlModifier)
    assert selected() == ["001", "003"]
    press(Key.Key_Home, Key.Key_Right, (Key.Key_Right, Modifier.ShiftModifier))
    assert selected() == ["001", "002"]
    press((Key.Key_A, Modifier.ControlModifier))
    assert len(selected()) == 6


def test_a_range_of_tiles_may_run_backwards_over_a_line_break(page, qtbot):
    triage = page([Row(id, f"/{id:02}.png") for id in range(1, 21)])
    first, last = triage.gallery.grid.columns - 2, triage.gallery.grid.columns + 1
    for start, end in ((first, last), (last, first)):
        click(qtbot, triage, start)
        click(qtbot, triage, end, Modifier.ShiftModifier)
        assert sorted(row.id - 1 for row in triage.selection.rows) == list(range(first, last + 1))


def test_table_sorts_by_a_click_and_keeps_the_selection(workspace, qtbot, names):
    triage = workspace.triage
    triage.form.buttons["table"].click()
    header = triage.table.horizontalHeader()
    qtbot.mouseClick(
        header.viewport(), Qt.MouseButton.LeftButton, pos=header.rect().topLeft() + header.rect().center() / 8
    )
    assert names()[:2] == ["void.jpg", "notes.txt"]
    assert [row.name for row in triage.selection.rows] == ["000.png"]


def test_a_cleared_files_score_cannot_read_as_negative(page):
    triage = page([Row(1, "/a.png", outcome="no_artifacts_found", score=0.08)])
    assert (cell(triage, 0, "outcome"), cell(triage, 0, "score")) == ("– No artifacts found", "0.08")


def test_an_engine_registered_in_one_line_gets_a_column_and_a_filter(page, monkeypatch):
    monkeypatch.setitem(ENGINES, "toy", replace(ENGINES["spectrum"], name="toy", title="Toy"))
    triage = page([Row(1, "/a.png", scores={"toy": 0.25}), Row(2, "/b.png"), Row(3, "/c.png", scores={"toy": 0.75})])
    triage.sort_by("toy", descending=True)
    assert [cell(triage, position, "toy") for position in range(3)] == ["0.75", "0.25", ""]
    triage.filters.engine.setCurrentText("Toy")
    assert triage.files.shown == [3, 1]


def test_100000_rows_are_painted_and_walked_without_being_visited(page, qtbot, monkeypatch):
    triage = page([Row(id, f"/{id}.png", outcome="error") for id in range(1, 100_001)])
    visited, at = [], triage.files.at
    monkeypatch.setattr(triage.files, "at", lambda position: visited.append(position) or at(position))
    qtbot.keyClick(triage.gallery, Key.Key_End)
    triage.gallery.selectAll()
    triage.gallery.grab()
    assert (triage.selection.current.id, len(triage.selection.rows), max(visited)) == (100_000, 100_000, 99_999)
    assert len(visited) < 500


def test_a_declaration_shows_as_a_badge_and_in_words(scan, saved):
    settings = PngImagePlugin.PngInfo()
    settings.add_text("parameters", "a cup\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1")
    triage = scan(1, saved(photo(), pnginfo=settings)).triage
    assert cell(triage, 0, "outcome") == "▲ Declares AI"
    assert [badge.text for badge in file_badges(triage.files.at(0), triage.files.copies)] == ["AI"]


def test_an_archive_opens_in_triage_with_its_items_under_it(scan, tmp_path, wait, saved, names, press):
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        for name, image in zip(("z.png", "a.png"), crops(2), strict=True):
            archive.writestr(name, encoded(image))
    workspace = scan(3, tmp_path / "m.zip")
    assert not workspace.inspecting
    scan(4, saved(photo(), "n.png"))
    triage = workspace.triage
    triage.grouping.setCurrentText("Nothing")
    triage.order.setCurrentText("Name")
    assert [cell(triage, position, "name").strip() for position in range(4)] == ["m.zip", "↳ a.png", "↳ z.png", "n.png"]
    press("k")
    wait(lambda: workspace.inspector.image.preview and workspace.inspector.row.name == "z.png")
    assert workspace.inspector.image.preview.image.tobytes() == next(iter(crops(2))).tobytes()


def test_copies_are_grouped_with_the_best_first_and_more_like_this_finds_them(
    window, scan, saved, tmp_path, wait, names, press
):
    cup = photo()
    paths = [saved(cup.reduce(2), "small.jpg"), saved(cup, "whole.png"), saved(photo("rocket"), "rocket.png")]
    paths += [shutil.copy(paths[2], tmp_path / "twin.png"), saved(photo("chelsea"), "cat.png")]
    workspace = scan(5, *paths)
    triage = workspace.triage
    triage.grouping.setCurrentText("Similar")
    wait(lambda: workspace.together.current)
    assert names() == ["whole.png", "small.jpg", "rocket.png", "twin.png", "cat.png"]
    assert [band.size for band in triage.files.bands] == [2, 2, 1]
    assert "identical" in triage.files.bands[1].title
    assert "best copy" in triage.files.description(triage.files.at(0))

    press("i")
    assert (triage.selection.current.name, workspace.best_copy.isVisible()) == ("small.jpg", True)
    workspace.best_copy.click()
    assert (workspace.inspector.row.name, workspace.best_copy.isVisible()) == ("whole.png", False)
    press("l")
    wait(lambda: not workspace.inspecting)
    assert names()[:2] == ["whole.png", "small.jpg"]
    assert triage.files.bands[0].title.startswith("whole.png, and")
