import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from ganscope.app.gui.kit.plots import to_pixmap
from ganscope.app.gui.kit.theme import DARK, LIGHT, choose_theme
from ganscope.app.gui.shell.help import HelpDialog
from ganscope.app.wording import outcome_label
from tests.conftest import ROOT
from tests.dropping import drop
from tests.pictures import portrait


def test_window_appears_before_numpy_and_never_imports_torch():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from ganscope.app.gui.shell.main_window import MainWindow
application = QApplication()
window = MainWindow()
window.show()
print({"numpy", "qtawesome"} & set(sys.modules))
import ganscope.app.gui.shell.commands
print({"torch", "cv2", "sklearn", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == ["set()", "set()"]


def test_imports_run_one_way_even_for_types():
    graph = grimp.build_graph("ganscope", cache_dir=None)
    modules = graph.find_descendants("ganscope.app.gui")
    TopologicalSorter(
        {module: graph.find_modules_directly_imported_by(module) & modules for module in modules}
    ).prepare()
    layers = ["shell", {"triage", "views", "wizards"}, "state", "kit"]
    assert not graph.find_illegal_dependencies_for_layers(layers, containers={"ganscope.app.gui"})


@pytest.mark.parametrize("way", ["menu", "drop", "paste", "sample"])
def test_every_way_of_opening_one_file_ends_in_its_verdict(window, wait, saved, answer_dialogs, way):
    if way == "menu":
        answer_dialogs(saved(portrait()))
        window.menu_actions["Open…"].trigger()
    elif way == "drop":
        assert drop(window, saved(portrait())) == Qt.DropAction.CopyAction
    elif way == "paste":
        QGuiApplication.clipboard().setPixmap(to_pixmap(portrait()))
        window.menu_actions["Paste"].trigger()
    else:
        window.start.samples[0].click()
    inspector = window.commands.workspace.inspector
    wait(lambda: inspector.spectrum.power and inspector.row.complete)
    assert inspector.isVisible()
    assert inspector.card.title.text() == outcome_label(inspector.record.verdict)
    assert way == "sample" or np.array_equal(inspector.image.preview.image, portrait())
    assert (window.width(), window.height()) == (1366, 700)


def test_dropped_web_address_is_not_fetched(window):
    drop(window, QUrl("http://127.0.0.1/picture.png"))
    assert "fetches nothing" in window.banner.message.text()


def test_commands_that_need_a_case_wait_for_one(window, scan, folder):
    assert not window.menu_actions["Report…"].isEnabled()
    scan(6, folder)
    assert window.menu_actions["Report…"].isEnabled()


def test_no_key_has_two_meanings(window):
    keys = [key.toString() for action in window.menu_actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_the_modes_are_one_key_apart(workspace, press):
    for keys, inspecting in (("i", True), ("i", False), (Qt.Key.Key_Return, True), (Qt.Key.Key_Escape, False)):
        press(keys)
        assert (workspace.inspector.isVisible(), workspace.triage.isVisible()) == (inspecting, not inspecting)


def test_theme_applies_at_once_to_widgets_plots_and_icons(window, show, saved):
    inspector = show(saved(portrait()))
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        choose_theme(name)
        QApplication.processEvents()
        icon = window.menu_actions["Report…"].icon().pixmap(48).toImage()
        assert inspector.card.grab().toImage().pixelColor(2, 2).name() == theme.panel
        assert inspector.image.canvas.grab().toImage().pixelColor(2, 2).name() == theme.stage
        assert theme.text in {icon.pixelColor(x, 24).name() for x in range(48)}


def test_layout_theme_engines_and_recent_cases_outlive_the_window(
    window, workspace, new_window, answer_dialogs, tmp_path
):
    answer_dialogs(tmp_path / "kept.ganscope")
    window.menu_actions["Save case as…"].trigger()
    window.menu_actions["Dark"].trigger()
    window.commands.models.list_engines(menu := QMenu())
    menu.actions()[1].trigger()
    workspace.inspect().setSizes([700, 660])
    panes = workspace.inspector.sizes()
    workspace.triage.table.setColumnWidth(0, 222)
    workspace.triage.tile_size.setValue(200)
    workspace.triage.form.buttons["table"].click()
    window.close()
    QApplication.setPalette(QPalette(QColor("white")))

    again = new_window()
    assert QApplication.palette().window().color().name() == DARK.window
    assert again.commands.session.settings.engines == ("spectrum", "landmarks")
    assert again.start.recent[0].text().startswith("kept\n")
    again.start.recent[0].click()
    triage = again.commands.workspace.triage
    assert (triage.table.columnWidth(0), triage.tile_size.value(), triage.view) == (222, 200, triage.table)
    assert (again.windowTitle(), again.commands.workspace.inspect().sizes()) == (
        "kept – GANscope",
        pytest.approx(panes, abs=3),
    )


def test_markup_in_a_name_stays_text(show, saved, window):
    inspector = show(saved(portrait(), "<img src=x>.png"))
    inspector.show_tab("File")
    showing = [label for label in window.findChildren(QLabel) if "<img" in label.text()]
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    tip = window.commands.workspace.triage.files.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;img src=x&gt;" in tip


def test_help_explains_the_spectrum_with_pictures(window):
    window.menu_actions["How to read the evidence"].trigger()
    browser = window.findChild(HelpDialog).browser
    assert "1/4" in browser.toPlainText()
    assert "<img" in browser.toHtml()
