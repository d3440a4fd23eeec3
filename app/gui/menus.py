"""The menus, the toolbar and their keys."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from ganscope.app.gui.preferences import THEMES, apply_theme, recent_cases, remembered
from ganscope.app.gui.widgets import action, checkable
from ganscope.engines.files import printable

if TYPE_CHECKING:
    from ganscope.app.gui.main_window import MainWindow

_Key = QKeySequence.StandardKey


def build_menus(window: "MainWindow") -> dict[str, QAction]:
    """Each action, by its plain text. The lambdas put off building `window.commands` until one is used."""
    bar = window.menuBar()
    file, view, case, models, help = menus = [
        bar.addMenu(name) for name in ("&File", "&View", "&Case", "&Models", "&Help")
    ]

    action(file, "&Open…", window.choose_files, _Key.Open)
    action(file, "Add &folder…", window.choose_folder, "Ctrl+Shift+O")
    action(file, "&Paste", window.paste, _Key.Paste)
    file.addSeparator()
    views = file.addMenu("&Save view as picture")
    for name in ("Image", "Spectrum", "Face", "File", "Verdict"):
        action(views, f"{name}…", partial(lambda name: window.commands.save_view(name), name))
    action(file, "&Report…", lambda: window.commands.case.report(selected=False), "Ctrl+R")
    action(file, "Report on s&elected files…", lambda: window.commands.case.report(selected=True), "Ctrl+Shift+R")
    file.addSeparator()
    action(file, "&Quit", window.close, "Ctrl+Q")

    action(view, "&Next file", lambda: window.commands.workspace.triage.step(1), "J", "Alt+Right")
    action(view, "&Previous file", lambda: window.commands.workspace.triage.step(-1), "K", "Alt+Left")
    view.addSeparator()
    action(view, "Zoom &in", lambda: window.commands.workspace.image.canvas.zoom(2), "+", "=")
    action(view, "Zoom &out", lambda: window.commands.workspace.image.canvas.zoom(0.5), "-")
    action(view, "&Fit", lambda: window.commands.workspace.image.canvas.fit(), "0")
    view.addSeparator()
    for index, name in enumerate(("Spectrum", "Face", "File")):
        action(
            view,
            f"{name} tab",
            partial(lambda index: window.commands.workspace.tabs.setCurrentIndex(index), index),
            f"Ctrl+{index + 1}",
        )
    view.addSeparator()
    action(view, "&Compare two files", lambda: window.commands.compare(), "Ctrl+D")
    action(view, "&Mean spectrum of selection", lambda: window.commands.mean_spectrum(), "Ctrl+M")
    view.addSeparator()
    _one_of(view.addMenu("&Theme"), THEMES, remembered("theme", "System"), apply_theme)

    action(case, "&New case", lambda: window.commands.case.new(), _Key.New)
    action(case, "&Open case…", lambda: window.commands.case.choose())
    recent = case.addMenu("&Recent cases")
    recent.aboutToShow.connect(lambda: _list_recent(recent, window))
    action(case, "&Save case as…", lambda: window.commands.case.save_as(), _Key.Save)
    action(case, "Case &details…", lambda: window.commands.case.edit_details())
    case.addSeparator()
    for text, review, key in (
        ("confirmed", "confirmed", "C"),
        ("dismissed", "dismissed", "D"),
        ("to check", "to_check", "T"),
        ("unreviewed", "", "U"),
    ):
        action(case, f"Mark {text}", partial(lambda review: window.commands.workspace.mark(review), review), key)
    action(case, "Write a note", lambda: window.commands.workspace.card.note.setFocus(), "N")
    case.addSeparator()
    results = case.addMenu("Show res&ults of")
    results.aboutToShow.connect(lambda: window.commands.case.list_results(results))
    action(case, "Retry &failed files", lambda: window.commands.analyse(retry_failed=True))
    action(case, "&Verify files by hash", lambda: window.commands.case.verify())
    action(case, "Re&link moved files…", lambda: window.commands.case.relink())
    action(case, "Show lo&g", lambda: window.commands.case.show_log())

    action(models, "&Manage models…", lambda: window.commands.manage_models())
    action(models, "Train &simulator from real photos…", lambda: window.commands.train_simulator()).setIconText(
        "Train simulator…"
    )
    action(models, "Train &landmark SVM…", lambda: window.commands.train_landmarks())
    action(models, "&Evaluate on labelled folders…", lambda: window.commands.evaluate())
    models.addSeparator()
    engines = models.addMenu("E&ngines")
    engines.aboutToShow.connect(lambda: window.commands.list_engines(engines))
    _one_of(
        models.addMenu("&Device"),
        ("auto", "cpu", "cuda", "mps"),
        remembered("device", "auto"),
        lambda name: window.commands.use_device(name),
    )

    action(help, "&How to read the evidence", lambda: window.commands.show_help(), "F1")
    action(help, "&About", lambda: window.commands.about())

    actions = {entry.text().replace("&", ""): entry for menu in (*menus, views) for entry in menu.actions()}
    toolbar = window.addToolBar("Toolbar")
    toolbar.setMovable(False)
    for name in ("Open…", "Add folder…", "Train simulator from real photos…", "Report…"):
        toolbar.addAction(actions[name])
    return actions


def _one_of(menu: QMenu, names: Iterable[str], current: str, choose: Callable[[str], None]) -> None:
    group = QActionGroup(menu)
    for name in names:
        group.addAction(checkable(menu, name, partial(choose, name), name == current))


def _list_recent(menu: QMenu, window: "MainWindow") -> None:
    menu.clear()
    for path in recent_cases():
        action(menu, printable(path).replace("&", "&&"), partial(window.open_paths, [path]))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)
