"""The bar above both modes, and the menu of a file's right click."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from ganscope.app.gui.kit.controls import ICON_SIZE
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import holding, row, styled

# Each menu entry's icon and short name.
_TOOLS = {
    "Open…": ("file-image-plus-outline", "Open"),
    "Add folder…": ("folder-plus-outline", "Folder"),
    "Save case as…": ("content-save-outline", "Save"),
    "Compare two files": ("compare", "Compare"),
    "More like this": ("image-multiple-outline", "More like this"),
    "Report…": ("file-document-outline", "Report"),
}
_ON_A_FILE = (
    ("Generated", "Not generated", "Undecided", "No finding"),
    ("More like this", "Go to the best copy"),
    ("Compare two files", "Mean spectrum", "Overlay faces"),
    ("Report on selected files…", "Remove from the case"),
)


def build_toolbar(actions: Mapping[str, QAction], modes: QWidget, search: QWidget) -> QFrame:
    tools = row(*(_tool(actions[name], *look) for name, look in _TOOLS.items()), None, gap=2)
    search.setFixedWidth(260)
    bar = row(tools, modes, row(None, search))
    bar.setStretch(0, 1)
    bar.setStretch(2, 1)
    bar.setContentsMargins(6, 1, 8, 4)
    return styled(holding(bar), "top-bar")


def build_file_menu(actions: Mapping[str, QAction], parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    for names in _ON_A_FILE:
        menu.addSeparator()
        menu.addActions([actions[name] for name in names])
    return menu


def _tool(action: QAction, icon_name: str, short_name: str) -> QToolButton:
    action.setIcon(icon(icon_name))
    action.setIconText(short_name)
    action.setToolTip(f"{action.text().replace('&', '')}  {action.shortcut().toString()}")
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setIconSize(ICON_SIZE)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget
