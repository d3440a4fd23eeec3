"""The menus and their keys."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from ganscope.app.gui.kit.controls import action, checkable, without_mnemonics
from ganscope.app.gui.kit.preferences import recent_cases, remembered
from ganscope.app.gui.kit.theme import THEMES, choose_theme
from ganscope.app.gui.shell.frame import WindowFrame
from ganscope.app.gui.shell.keys import FINDING_KEYS, TABS
from ganscope.engines.files import displayable

if TYPE_CHECKING:
    from ganscope.app.gui.shell.commands import Commands

Command = Callable[["Commands"], object]
_Key = QKeySequence.StandardKey


class Menus:
    def __init__(self, frame: WindowFrame, commands: Callable[[], "Commands"]) -> None:
        """`commands` is slow the first time, so it is called only when an entry is used."""
        self._frame, self._commands = frame, commands
        builders = {
            "&File": self._file,
            "&Mark": self._mark,
            "&View": self._view,
            "&Case": self._case,
            "Mo&dels": self._models,
            "&Help": self._help,
        }
        for name, build in builders.items():
            build(frame.menuBar().addMenu(name))
        for menu in frame.menuBar().findChildren(QMenu):
            frame.menu_actions |= {entry.text().replace("&", ""): entry for entry in menu.actions()}
        for entry in frame.case_actions:
            entry.setEnabled(False)

    def _file(self, menu: QMenu) -> None:
        action(menu, "&Open…", self._frame.choose_files, _Key.Open)
        action(menu, "Add &folder…", self._frame.choose_folder, "Ctrl+Shift+O")
        action(menu, "&Paste", self._frame.paste, _Key.Paste)
        menu.addSeparator()
        views = menu.addMenu("&Save view as picture")
        for name in ("Picture", "Verdict", *TABS):
            self._on_case(views, f"{name}…", partial(lambda name, do: do.views.save_view(name), name))
        self._on_case(menu, "&Report…", lambda do: do.case.report(selected=False), "Ctrl+R")
        self._on_case(menu, "Report on s&elected files…", lambda do: do.case.report(selected=True), "Ctrl+Shift+R")
        menu.addSeparator()
        action(menu, "&Quit", self._frame.close, "Ctrl+Q")

    def _mark(self, menu: QMenu) -> None:
        self._always(menu, "&Undo", lambda do: do.workspace.undo(), _Key.Undo).setEnabled(False)
        menu.addSeparator()
        onward = QMenu("Mark and go to the ne&xt", menu)
        for finding, key in FINDING_KEYS.items():
            name = finding.replace("_", " ").capitalize()
            self._on_case(menu, name, partial(lambda one, do: do.workspace.review.set_finding(one), finding), key)
            command = partial(lambda one, do: do.workspace.mark_and_go_on(one), finding)
            self._on_case(onward, f"{name}, then next", command, f"Shift+{key}")
        self._on_case(menu, "No finding", lambda do: do.workspace.review.set_finding(""), "U")
        menu.addMenu(onward)
        menu.addSeparator()
        self._on_case(menu, "Write a &note", lambda do: do.workspace.review.write_note(), "N")
        self._on_case(menu, "Edit &tags", lambda do: do.workspace.review.tags.setFocus(), "Ctrl+T")
        self._on_case(menu, "Edit the &source", lambda do: do.workspace.review.source.setFocus(), "S")
        menu.addSeparator()
        self._on_case(menu, "&Remove from the case", lambda do: do.case.remove_selected(), "Del")

    def _view(self, menu: QMenu) -> None:
        self._on_case(menu, "Triage or &Inspect", lambda do: do.workspace.switch_mode(), "I")
        self._on_case(menu, "&Back", lambda do: do.workspace.go_back(), "Esc")
        self._on_case(menu, "&Search", lambda do: do.workspace.search(), _Key.Find)
        self._on_case(menu, "&Next file", lambda do: do.workspace.triage.selection.step(1), "J", "Alt+Right")
        self._on_case(menu, "&Previous file", lambda do: do.workspace.triage.selection.step(-1), "K", "Alt+Left")
        picture = menu.addMenu("In the pict&ure")
        self._on_case(picture, "Zoom &in", lambda do: do.workspace.zoom(2), "+", "=")
        self._on_case(picture, "Zoom &out", lambda do: do.workspace.zoom(0.5), "-")
        self._on_case(picture, "&Fit", lambda do: do.workspace.inspector.image.canvas.fit(), "0")
        self._on_case(picture, "&Map", lambda do: do.workspace.inspect().image.show_map.toggle(), "M")
        self._on_case(picture, "Next &region", lambda do: do.workspace.inspect().image.select_next(), "R")
        self._on_case(picture, "Judge an &area", lambda do: do.workspace.inspect().image.judge_area(), "A")
        self._on_case(picture, "&Next frame", lambda do: do.workspace.inspector.timeline.step(1), ".")
        self._on_case(picture, "&Previous frame", lambda do: do.workspace.inspector.timeline.step(-1), ",")
        menu.addSeparator()
        for number, name in enumerate(TABS, 1):
            command = partial(lambda name, do: do.workspace.inspect().show_tab(name), name)
            self._on_case(menu, f"{name} tab", command, f"Ctrl+{number}")
        menu.addSeparator()
        self._on_case(menu, "More &like this", lambda do: do.workspace.together.show_more_like(), "L")
        self._on_case(menu, "Go to the best cop&y", lambda do: do.workspace.together.go_to_best_copy(), "B")
        self._on_case(menu, "&Compare two files", lambda do: do.views.compare(), "Ctrl+D")
        self._on_case(menu, "&Mean spectrum", lambda do: do.views.mean_spectrum(), "Ctrl+M")
        self._on_case(menu, "&Overlay faces", lambda do: do.views.overlay_faces(), "Ctrl+L")
        menu.addSeparator()
        _one_of(menu.addMenu("&Theme"), THEMES, remembered("theme", "System"), choose_theme)

    def _case(self, menu: QMenu) -> None:
        self._always(menu, "&New case", lambda do: do.case.new(), _Key.New)
        self._always(menu, "&Open case…", lambda do: do.case.choose())
        self._listing(menu, "&Recent cases", self._list_recent)
        self._on_case(menu, "&Save case as…", lambda do: do.case.save_as(), _Key.Save)
        self._on_case(menu, "Case &details…", lambda do: do.case.edit_details())
        menu.addSeparator()
        self._listing(menu, "Show res&ults of", lambda results: self._commands().case.list_results(results))
        self._on_case(menu, "Retry &failed files", lambda do: do.models.analyse(retry_failed=True))
        menu.addSeparator()
        self._on_case(menu, "&Verify files and log", lambda do: do.case.verify())
        self._on_case(menu, "Re&link moved files…", lambda do: do.case.relink())
        self._on_case(menu, "&Hand over with evidence…", lambda do: do.case.hand_over())
        self._on_case(menu, "Show lo&g", lambda do: do.case.show_log())

    def _models(self, menu: QMenu) -> None:
        self._always(menu, "&Manage models…", lambda do: do.models.manage())
        self._always(menu, "Teach it a &generator…", lambda do: do.models.teach_generator())
        self._always(menu, "Train &simulator from real photos…", lambda do: do.models.train_simulator())
        self._always(menu, "Train &landmark SVM…", lambda do: do.models.train_landmarks())
        self._always(menu, "&Evaluate on labelled folders…", lambda do: do.models.evaluate())
        menu.addSeparator()
        self._listing(menu, "E&ngines", lambda engines: self._commands().models.list_engines(engines))
        self._listing(menu, "&Device", lambda devices: self._commands().models.list_devices(devices))

    def _help(self, menu: QMenu) -> None:
        self._always(menu, "&How to read the evidence", lambda do: do.show_help(), "F1")
        self._always(menu, "&About", lambda do: do.about())

    def _always(self, menu: QMenu, text: str, command: Command, *keys: str | _Key) -> QAction:
        return action(menu, text, lambda: command(self._commands()), *keys)

    def _on_case(self, menu: QMenu, text: str, command: Command, *keys: str | _Key) -> None:
        self._frame.case_actions.append(self._always(menu, text, command, *keys))

    def _listing(self, menu: QMenu, text: str, fill: Callable[[QMenu], None]) -> None:
        listing = menu.addMenu(text)

        def refill() -> None:
            listing.clear()
            fill(listing)

        listing.aboutToShow.connect(refill)

    def _list_recent(self, menu: QMenu) -> None:
        for path in recent_cases():
            action(menu, without_mnemonics(displayable(path)), partial(self._frame.paths_given.emit, [path]))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)


def _one_of(menu: QMenu, names: Iterable[str], current: str, choose: Callable[[str], None]) -> None:
    group = QActionGroup(menu)
    for name in names:
        group.addAction(checkable(menu, name, partial(choose, name), name == current))
