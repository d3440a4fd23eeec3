import os
import shutil
import subprocess
import sys

import pypdf
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QFileSystemModel, QMenu

from ganscope.app.casework import case as case_module
from ganscope.app.casework.case import Case
from ganscope.app.gui.kit.preferences import recent_cases, remember
from ganscope.app.gui.shell.report_dialog import ReportDialog
from ganscope.app.gui.state.unnamed import unnamed_cases
from ganscope.engines.models import store as model_store
from ganscope.engines.models.file import read_model
from ganscope.engines.problems import Problem
from tests.conftest import ROOT
from tests.dropping import drop
from tests.pictures import crops, save_all


@pytest.fixture
def named(window, workspace, answer_dialogs, tmp_path):
    answer_dialogs(tmp_path / "named.ganscope")
    window.menu_actions["Save case as…"].trigger()
    return tmp_path / "named.ganscope"


def test_report_dialog_previews_and_writes_what_was_chosen(window, workspace, press, wait, answer_dialogs, tmp_path):
    press("gn", "check the cat", Qt.Key.Key_Escape)
    window.menu_actions["Report on selected files…"].trigger()
    dialog = window.findChild(ReportDialog)
    wait(lambda: dialog.pages or not dialog.pager.running)
    assert dialog.pages[0].pixmap().width() > 400, dialog.state.text()
    for name, text in {"case_id": "C-7", "examiner": "E1", "lab": "North lab"}.items():
        dialog.lines[name].setText(text)
    dialog.request.setPlainText("Are these made up?")
    dialog.conclusion.setPlainText("The first one is.")
    dialog.sections["log"].setChecked(False)
    answer_dialogs(tmp_path / "report.pdf")
    dialog.save.click()
    wait(lambda: "report.pdf" in window.banner.message.text())
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages).split())
    assert all(part in text for part in ("C-7", "E1", "North lab", "made up?", "The first one is.", "check the cat"))
    assert "001.png" not in text


def test_a_conclusion_outlives_a_report_dialog_that_is_closed(window, workspace):
    window.menu_actions["Report…"].trigger()
    dialog = window.findChild(ReportDialog)
    dialog.conclusion.setPlainText("An hour's work.")
    dialog.reject()
    assert window.commands.session.case.detail("conclusion") == "An hour's work."


def test_samples_never_join_the_analysts_case(window, wait, scan, folder, names):
    window.start.samples[0].click()
    wait(lambda: len(names()) == len(window.start.samples))
    samples = window.commands.session.case.path
    scan(6, folder)
    assert not [name for name in names() if "photo" in name or "simulated" in name]
    window.close()
    assert (samples.parent.exists(), len(unnamed_cases()), recent_cases()) == (False, 1, [])


@pytest.mark.parametrize("way", ["Quit", "New case"])
def test_a_closed_case_is_one_file_and_out_of_wal_mode(window, workspace, named, press, way):
    press("gl")
    window.menu_actions[way].trigger()
    assert [path.name for path in named.parent.glob("named*")] == [named.name]
    assert named.read_bytes()[18:20] == b"\x01\x01"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, the system's dialog leaves this process's locks alone.")
def test_a_file_dialog_on_the_cases_folder_leaves_the_case_locked(window, workspace, named, press, monkeypatch, wait):
    def browse(dialog):
        dialog.show()
        files = dialog.findChild(QFileSystemModel)
        wait(lambda: files.rowCount(files.index(str(named.parent))) >= 4)
        return dialog.reject()

    press("g")
    monkeypatch.setattr(QFileDialog, "exec", browse)
    remember("folder/open", str(named.parent))
    window.menu_actions["Open…"].trigger()
    leaving_wal = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('PRAGMA journal_mode = DELETE')"
    assert "locked" in subprocess.run([sys.executable, "-c", leaving_wal, named], capture_output=True, text=True).stderr


def test_unnamed_work_is_offered_back_and_can_then_be_named(
    window, workspace, new_window, press, answer_dialogs, tmp_path, home
):
    press("n", "typed just before closing")
    other = new_window()
    other.open_paths([])
    assert not other.banner.isVisible()
    window.close()
    again = new_window()
    again.open_paths([])
    again.banner.buttons["Restore"].click()
    again.commands.workspace.triage.selection.select(workspace.triage.selection.current.id)
    assert again.commands.workspace.review.note.toPlainText() == "typed just before closing"
    answer_dialogs(tmp_path / "named.ganscope")
    again.menu_actions["Save case as…"].trigger()
    assert (recent_cases(), list((home / "unnamed").iterdir())) == ([str(tmp_path / "named.ganscope")], [])
    with Case(tmp_path / "named.ganscope") as case:
        assert [row.complete for row in case.rows(case.settings().key)] == [True] * 6


def test_a_case_whose_files_have_all_moved_warns_and_relinks(
    window, workspace, named, folder, wait, answer_dialogs, tmp_path
):
    window.menu_actions["New case"].trigger()
    answer_dialogs(folder.rename(tmp_path / "elsewhere"))
    window.open_paths([str(named)])
    assert "files are no longer where they were" in window.banner.message.text()
    inspector = workspace.inspect()
    wait(lambda: "no longer at this path" in inspector.card.caution.text())
    assert workspace.triage.filters.counts["not_intact"].text() == "≠ (1)"
    window.banner.buttons["Relink…"].click()
    wait(lambda: inspector.row.integrity == "ok" and inspector.image.preview)


def test_handed_over_case_opens_elsewhere_and_asks_who_is_working(
    window, workspace, named, folder, press, wait, answer_dialogs, in_next_dialog, monkeypatch, tmp_path
):
    press("g")
    with monkeypatch.context() as patch:
        patch.setattr(case_module, "this_account", lambda: "first@elsewhere")
        window.commands.session.case.set_details(examiner="First examiner")
    answer_dialogs(tmp_path / "over.zip")
    window.menu_actions["Hand over with evidence…"].trigger()
    wait(lambda: "over.zip" in window.banner.message.text())
    window.menu_actions["New case"].trigger()
    shutil.rmtree(folder)

    def give_a_name(dialog):
        dialog.fields["examiner"].setText("Second examiner")
        dialog.accept()

    opened = []
    with monkeypatch.context() as patch:
        drop(window, tmp_path / "over.zip")
        patch.setattr(window.commands.case, "open_paths", opened.extend)
        answer_dialogs(tmp_path / "received")
        window.banner.buttons["Unpack and open…"].click()
        wait(lambda: opened)
    in_next_dialog(lambda dialog: dialog.reject())
    window.open_paths(opened)
    assert window.commands.session.case is None
    in_next_dialog(give_a_name)
    window.open_paths(opened)
    assert [row.finding for row in workspace.triage.files.rows.values()][:2] == ["generated", ""]
    window.menu_actions["Verify files and log"].trigger()
    wait(lambda: "0 changed, 0 missing. The log's chain is whole." in window.banner.message.text())
    assert list(window.commands.session.case.log_entries())[-1].examiner == "Second examiner"


def test_a_read_only_case_is_shown_and_left_as_it_is(window, workspace, named, press, wait, monkeypatch):
    window.menu_actions["New case"].trigger()
    before = named.read_bytes()
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    window.open_paths([str(named)])
    assert "read-only" in window.banner.message.text()
    press("i")
    wait(lambda: workspace.inspector.image.preview and workspace.together.current)
    assert not workspace.review.isEnabled()
    with pytest.raises(Problem, match="read-only"):
        workspace.review.set_finding("generated")
    window.close()
    assert named.read_bytes() == before


def test_a_case_copied_without_its_wal_says_so_before_it_opens(window, workspace, named, press, tmp_path, names):
    press("g")
    subprocess.run(["cp", named, tmp_path / "copy.ganscope"], check=True)
    window.open_paths([str(tmp_path / "copy.ganscope")])
    assert ("is incomplete" in window.banner.message.text(), window.commands.session.case.path) == (True, named)
    window.banner.buttons["Go on without it"].click()
    assert ("is incomplete" in window.banner.message.text(), window.windowTitle()) == (True, "copy – GANscope")


def test_the_case_is_never_saved_over_another_file(window, workspace, answer_dialogs, tmp_path, names):
    (tmp_path / "letter.ganscope").write_text("Not a case.")
    answer_dialogs(tmp_path / "letter.ganscope")
    with pytest.raises(Problem, match="never overwritten"):
        window.commands.case.save_as()
    assert ((tmp_path / "letter.ganscope").read_text(), len(names())) == ("Not a case.", 6)


def test_results_of_another_model_are_not_shown_as_current(window, workspace, wait):
    other = read_model(ROOT / "tests" / "fixtures" / "model-1.safetensors")
    model_store.choose_model(other)
    window.commands.models.take_up_models()
    rows = workspace.triage.files.rows.values()
    assert ({row.outcome for row in rows}, workspace.inspector.record) == ({"waiting"}, None)
    wait(lambda: window.commands.status.resume.isVisible())
    window.commands.status.resume.click()
    wait(lambda: all(row.complete for row in rows))
    assert workspace.inspect().record.models[0].sha256 == other.sha256


def test_case_of_an_earlier_release_shows_its_results_reasons_and_marks_as_they_were(window, tmp_path):
    path = shutil.copy(ROOT / "tests" / "fixtures" / "case-1.ganscope", tmp_path / "old.ganscope")
    window.open_paths([str(path)])
    commands = window.commands
    stored, triage = commands.session.case.settings(), commands.workspace.triage
    assert commands.session.settings.engines != tuple(stored.engines)

    def scores():
        return [(row.outcome, row.score, row.finding, row.note) for row in triage.files.rows.values()]

    before, inspector = scores(), commands.workspace.inspect()
    assert inspector.record.models == stored.models
    assert "earlier result" in inspector.card.caution.text()
    assert "earlier results" in commands.status.text.text()
    assert inspector.card.headline.text()
    assert inspector.record.reasons[0][:30] in inspector.card.evidence.text()
    marked = next(row for row in triage.files.rows.values() if row.finding)
    triage.selection.select(marked.id)
    assert marked.finding_text in commands.workspace.review.subject.text()
    assert commands.workspace.review.finding.value not in commands.workspace.review.finding.buttons

    commands.workspace.show_mode("triage")
    commands.session.show_results(None)
    assert scores() != before
    commands.case.list_results(menu := QMenu())
    next(entry for entry in menu.actions() if entry.text() == stored.title).trigger()
    assert scores() == before


def test_damaged_case_leaves_the_open_one_shown(window, workspace, tmp_path, names):
    (tmp_path / "bad.ganscope").write_bytes(b"rubbish " * 99)
    with pytest.raises(Problem, match="damaged"):
        window.open_paths([str(tmp_path / "bad.ganscope")])
    assert len(names()) == 6


def test_closing_mid_scan_keeps_every_file_in_the_case(window, wait, tmp_path, names):
    drop(window, save_all(tmp_path / "many", crops(40)))
    wait(names)
    path = window.commands.session.case.path
    window.close()
    with Case(path) as case:
        assert len(case.rows("")) == 40
