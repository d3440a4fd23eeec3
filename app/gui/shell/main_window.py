"""The frame, joined to its menus and to what they do."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent

from ganscope.app.gui.kit.preferences import remember
from ganscope.app.gui.shell.frame import WindowFrame
from ganscope.app.gui.shell.menus import Menus

if TYPE_CHECKING:
    from ganscope.app.gui.shell.commands import Commands


class MainWindow(WindowFrame):
    def __init__(self) -> None:
        super().__init__()
        self._menus = Menus(self, lambda: self.commands)
        self.paths_given.connect(self.open_paths)
        self.picture_given.connect(lambda picture: self.commands.case.add_pasted(picture))
        self.start.sample_chosen.connect(lambda paths: self.commands.case.show_samples(paths))

    @cached_property
    def commands(self) -> "Commands":
        from ganscope.app.gui.shell.commands import Commands

        return Commands(self)

    def open_paths(self, paths: list[str]) -> None:
        self.commands.case.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        remember("geometry", self.saveGeometry())
        event.setAccepted("commands" not in vars(self) or self.commands.close())
