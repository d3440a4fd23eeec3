from PySide6.QtCore import Qt

from ganscope.app.casework.marks import Marks
from ganscope.app.gui.shell.case_dialogs import LogDialog
from ganscope.engines.problems import Problem

Key, Modifier = Qt.Key, Qt.KeyboardModifier
UNDO, ALL = (Key.Key_Z, Modifier.ControlModifier), (Key.Key_A, Modifier.ControlModifier)


def stored(window, field):
    return [getattr(row, field) for row in window.commands.session.case.rows("")][:4]


def test_a_finding_and_then_a_note_go_on_the_same_file(window, workspace, press):
    press("gn", "odd ears", Key.Key_Escape)
    assert stored(window, "finding") == ["generated", "", "", ""]
    assert stored(window, "note") == ["odd ears", "", "", ""]


def test_a_finding_that_a_filter_hides_keeps_its_file_for_the_note(window, workspace, press, names):
    workspace.triage.filters.finding.setCurrentText("No finding")
    press("jg")
    workspace.triage.rearrange()
    assert "001.png" not in names()
    press("n", "odd ears", Key.Key_Escape, "j")
    assert (stored(window, "note"), workspace.triage.selection.current.name) == (["", "odd ears", "", ""], "002.png")


def test_escape_leaves_the_note_so_that_later_keys_are_commands(window, workspace, press):
    press("in", "seen before", Key.Key_Escape, "jx")
    assert workspace.inspecting
    assert stored(window, "note") == ["seen before", "", "", ""]
    assert stored(window, "finding") == ["", "not_generated", "", ""]


def test_shift_marks_and_goes_on(window, workspace, press):
    press((Key.Key_G, Modifier.ShiftModifier), (Key.Key_T, Modifier.ShiftModifier))
    assert stored(window, "finding") == ["generated", "undecided", "", ""]
    assert workspace.triage.selection.current.name == "002.png"


def test_findings_tags_and_source_are_set_on_many_files_and_undone(window, workspace, press, names):
    press((Key.Key_T, Modifier.ControlModifier), "own", Key.Key_Return, (Key.Key_Right, Modifier.ShiftModifier), "g")
    press((Key.Key_T, Modifier.ControlModifier), "ring, night", Key.Key_Return, "s", "@shop", Key.Key_Return)
    assert stored(window, "tags") == [("night", "own", "ring"), ("night", "ring"), (), ()]
    assert stored(window, "source") == ["@shop", "@shop", "", ""]
    workspace.triage.grouping.setCurrentText("Source")
    assert workspace.triage.files.bands == [("@shop", 2), ("No source", 4)]
    workspace.triage.filters.tag.setCurrentText("Tag: own")
    assert names() == ["000.png"]
    press(UNDO, UNDO)
    assert (stored(window, "source"), stored(window, "tags")) == ([""] * 4, [("own",), (), (), ()])
    assert stored(window, "finding") == ["generated", "generated", "", ""]
    assert window.menu_actions["Undo"].text() == "&Undo: Marked generated"


def test_inspect_marks_only_the_file_on_show(window, workspace, press):
    press(ALL, "ig")
    assert stored(window, "finding") == ["generated", "", "", ""]


def test_text_belongs_to_the_file_for_which_it_was_typed(window, workspace, press):
    press("s", "@first")
    workspace.triage.selection.step(1)
    assert (stored(window, "source"), workspace.review.source.text()) == (["@first", "", "", ""], "")


def test_a_list_that_is_sorted_again_does_not_end_a_tag_that_is_being_typed(window, workspace, press):
    press((Key.Key_T, Modifier.ControlModifier), "ri")
    workspace.triage.sort_by("name", descending=True)
    press("ng", Key.Key_Return)
    assert [entry.action for entry in window.commands.session.case.log_entries()][-2:] == [
        "Analysed with",
        "Tagged “ring”",
    ]


def test_a_note_that_cannot_be_saved_keeps_its_file_on_show(window, workspace, press, wait, monkeypatch):
    def refuse(*_):
        raise Problem("The disk is full.")

    press("n", "do not lose me")
    with monkeypatch.context() as patch:
        patch.setattr(Marks, "set_note", refuse)
        workspace.triage.selection.step(1)
        wait(lambda: workspace.triage.selection.current.name == "000.png")
    assert "The note was not saved" in window.banner.message.text()
    press(Key.Key_Escape)
    assert stored(window, "note") == ["do not lose me", "", "", ""]


def test_a_row_is_removed_logged_and_brought_back(window, workspace, press, names, folder):
    press("j", Key.Key_Delete)
    assert (names()[:2], workspace.triage.selection.current.name) == (["000.png", "002.png"], "002.png")
    assert (folder / "001.png").exists()
    last = list(window.commands.session.case.log_entries())[-1]
    assert (last.action, "001.png" in last.detail) == ("Removed from the case", True)
    press(UNDO)
    assert names()[:3] == ["000.png", "001.png", "002.png"]


def test_log_shows_each_action_as_plain_text(window, workspace, press):
    press("n", "<b>bold</b>")
    window.menu_actions["Show log"].trigger()
    dialog = window.findChild(LogDialog)
    last = dialog.table.topLevelItem(dialog.table.topLevelItemCount() - 1)
    assert last.text(2) == "Wrote a note"
    assert last.text(3).endswith("000.png: <b>bold</b>")
    assert "&lt;b&gt;" in last.toolTip(3)
    assert "chain of hashes is whole" in dialog.chain.text()
