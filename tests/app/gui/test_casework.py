import shutil

import pytest
from PIL import PngImagePlugin
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from ganscope.app.casework.case import Case
from ganscope.app.gui.case_dialogs import LogDialog
from ganscope.app.gui.preferences import recent_cases
from ganscope.engines.models import store as model_store
from ganscope.engines.models.file import read_model
from ganscope.engines.problems import Problem
from tests.conftest import ROOT
from tests.dropping import drop
from tests.pictures import crops, photo, save_all


@pytest.fixture
def folder(tmp_path):
    save_all(tmp_path / "seized", crops(4))
    (tmp_path / "seized" / "notes.txt").write_text("Not a picture at all.")
    (tmp_path / "seized" / "void.jpg").write_bytes(b"")
    return tmp_path / "seized"


@pytest.fixture
def workspace(window, folder, wait):
    drop(window, folder)
    workspace = window.commands.workspace
    wait(
        lambda: [row.complete for row in workspace.triage.model.rows.values()] == [True] * 6 and workspace.image.preview
    )
    return workspace


def names(triage):
    return [triage.model.at(position).name for position in range(triage.model.rowCount())]


def test_from_a_dropped_folder_through_review_to_each_report(window, workspace, qtbot, wait, answer_dialogs, tmp_path):
    table = workspace.triage.table
    assert [row.outcome for row in workspace.triage.model.rows.values()][4:] == ["skipped", "error"]
    for key in "CD":
        qtbot.keyClick(table, key.lower())
    qtbot.keyClick(table, Qt.Key.Key_Down)
    assert workspace.image.title.text() == "003.png"
    qtbot.keyClick(table, "n")
    qtbot.keyClicks(workspace.card.note, "check the cat")

    def fill_in_details():
        dialog = QApplication.activeModalWidget()
        for field, text in zip(dialog.findChildren(QLineEdit), ("C-7", "E1"), strict=True):
            field.setText(text)
        dialog.accept()

    QTimer.singleShot(0, fill_in_details)
    for suffix in ("html", "pdf", "csv", "json"):
        answer_dialogs(tmp_path / f"report.{suffix}")
        window.menu_actions["Report…"].trigger()
        wait(lambda suffix=suffix: f"report.{suffix}" in window.banner.message.text())
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    for suffix in ("html", "csv", "json"):
        text = (tmp_path / f"report.{suffix}").read_text().lower()
        assert all(part in text for part in ("c-7", "confirmed", "dismissed", "check the cat", "notes.txt"))
    assert [row.review for row in workspace.triage.model.rows.values()][:4] == ["confirmed", "dismissed", "", ""]


def test_sort_filter_and_grid_keep_the_shown_file(workspace, wait):
    triage = workspace.triage
    triage.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert names(triage)[:2] == ["void.jpg", "notes.txt"]
    assert [row.name for row in triage.selected()] == [triage.current.name] == ["000.png"]
    triage.verdict.setCurrentIndex(triage.verdict.findData("error"))
    assert names(triage) == ["void.jpg"]
    triage.verdict.setCurrentIndex(0)
    triage.search.setText("002.")
    assert names(triage) == ["002.png"]
    triage.as_grid.click()
    wait(
        lambda: triage.model.index(0, 0).data(Qt.ItemDataRole.DecorationRole).toImage().pixelColor(9, 9).alpha() == 255
    )


def test_unnamed_work_is_offered_back_and_can_then_be_named(
    window, workspace, new_window, qtbot, answer_dialogs, tmp_path, home
):
    other = new_window()
    other.open_paths([])
    assert not other.banner.isVisible()
    qtbot.keyClicks(workspace.card.note, "typed just before closing")
    window.close()
    again = new_window()
    again.open_paths([])
    again.banner.buttons["Restore"].click()
    assert again.commands.workspace.card.note.toPlainText() == "typed just before closing"
    answer_dialogs(tmp_path / "named.ganscope")
    again.menu_actions["Save case as…"].trigger()
    assert (recent_cases(), list((home / "unnamed").iterdir())) == ([str(tmp_path / "named.ganscope")], [])
    with Case(tmp_path / "named.ganscope") as case:
        assert [row.complete for row in case.rows(case.settings().key)] == [True] * 6


def test_window_opens_the_command_lines_case_without_analysing_again(window, ganscope, folder, tmp_path):
    ganscope("scan", folder, "--case", tmp_path / "c.ganscope", "--engines", "spectrum", status=1)
    window.open_paths([str(tmp_path / "c.ganscope")])
    assert [row.complete for row in window.commands.workspace.triage.model.rows.values()] == [True] * 6


def test_results_of_another_model_are_not_shown_as_current(window, workspace, wait):
    other = read_model(ROOT / "tests" / "fixtures" / "model-1.safetensors")
    model_store.choose_model(other)
    window.commands.models_changed()
    assert ({row.outcome for row in workspace.triage.model.rows.values()}, workspace.record) == ({"waiting"}, None)
    wait(lambda: window.commands.status.resume.isVisible())
    window.commands.status.resume.click()
    wait(lambda: all(row.complete for row in workspace.triage.model.rows.values()))
    assert workspace.record.models[0].sha256 == other.sha256


def test_case_of_an_earlier_release_shows_its_results_as_earlier_and_keeps_them(window, wait, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "case-1.ganscope", tmp_path / "old.ganscope")
    with Case(path) as case:
        stored = case.settings()
        rows = case.rows(stored.key)
    window.open_paths([str(path)])
    commands = window.commands
    workspace = commands.workspace

    def scores():
        return [(row.outcome, row.score, row.note) for row in workspace.triage.model.rows.values()]

    before = scores()
    assert before == [(row.outcome, row.score, row.note) for row in rows]
    assert workspace.record.models == stored.models
    assert "earlier result" in workspace.card.meaning.text()
    assert "earlier results" in commands.status.text.text()

    commands.status.resume.click()
    wait(lambda: all(row.complete for row in workspace.triage.model.rows.values()))
    assert scores() != before
    assert "earlier" not in workspace.card.meaning.text()
    commands.case.list_results(menu := QMenu())
    next(entry for entry in menu.actions() if entry.text() == stored.title).trigger()
    assert scores() == before


def test_log_shows_each_action_as_plain_text(window, workspace):
    window.commands.session.set_note(workspace.triage.current, "<b>bold</b>")
    window.menu_actions["Show log"].trigger()
    table = window.findChild(LogDialog).table
    last = table.topLevelItem(table.topLevelItemCount() - 1)
    assert (table.topLevelItem(0).text(2), last.text(2)) == ("Added", "Wrote a note")
    assert last.text(3).endswith("000.png: <b>bold</b>")
    assert "&lt;b&gt;" in last.toolTip(3)


def test_list_says_when_a_verdict_rests_on_a_declaration(show, tmp_path):
    settings = PngImagePlugin.PngInfo()
    settings.add_text("parameters", "a cup\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1")
    photo().save(tmp_path / "declared.png", pnginfo=settings)
    assert show(tmp_path / "declared.png").triage.model.index(0, 1).data() == "▲  declared"


def test_theme_layout_engines_and_recent_cases_outlive_the_window(
    window, workspace, new_window, answer_dialogs, tmp_path
):
    answer_dialogs(tmp_path / "kept.ganscope")
    window.menu_actions["Save case as…"].trigger()
    next(entry for entry in window.menu_actions["Theme"].menu().actions() if entry.text() == "Dark").trigger()
    window.commands.list_engines(menu := QMenu())
    menu.actions()[-1].trigger()
    workspace.setSizes([420, 300, 340, 290])
    workspace.triage.table.setColumnWidth(0, 222)
    workspace.triage.as_grid.click()
    panes = workspace.sizes()
    window.close()
    QApplication.setPalette(QPalette(QColor("white")))

    again = new_window()
    assert QApplication.palette().window().color().lightness() < 128
    assert again.commands.session.settings.engines == ("spectrum", "landmarks")
    recent = again.menu_actions["Recent cases"].menu()
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    reopened = again.commands.workspace
    assert (again.windowTitle(), reopened.sizes()) == ("kept – GANscope", pytest.approx(panes, abs=3))
    assert (reopened.triage.table.columnWidth(0), reopened.triage.view) == (222, reopened.triage.grid)


def test_moved_file_is_flagged_and_relinked(window, workspace, folder, wait, answer_dialogs, tmp_path):
    answer_dialogs(folder.rename(tmp_path / "elsewhere"))
    workspace.triage.step(3)
    wait(lambda: "no longer at this path" in workspace.card.meaning.text())
    window.menu_actions["Relink moved files…"].trigger()
    wait(lambda: workspace.triage.current.integrity == "ok" and workspace.image.preview)


def test_damaged_case_leaves_the_open_one_shown(window, workspace, tmp_path):
    (tmp_path / "bad.ganscope").write_bytes(b"rubbish " * 99)
    with pytest.raises(Problem, match="damaged"):
        window.open_paths([str(tmp_path / "bad.ganscope")])
    assert len(names(workspace.triage)) == 6


def test_closing_mid_scan_keeps_every_file_in_the_case(window, wait, tmp_path):
    drop(window, save_all(tmp_path / "many", crops(150)))
    wait(lambda: window.commands.workspace.record)
    path = window.commands.session.case.path
    window.close()
    with Case(path) as case:
        assert len(case.rows("")) == 150
