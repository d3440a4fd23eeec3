"""Asking for files and folders, without opening any of those that are listed.

To choose their icons, Linux's file dialogs read the files of a folder, from within this process. Closing a file drops
every lock that the process holds on it, SQLite's too: the next job would take the open case for abandoned, and the
window and the job would each lose what the other wrote.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QFileInfo
from PySide6.QtGui import QAbstractFileIconProvider, QIcon
from PySide6.QtWidgets import QApplication, QFileDialog, QStyle, QWidget

from ganscope.app.gui.kit.preferences import remember, remembered

_Mode = QFileDialog.FileMode


class _ByNameAlone(QAbstractFileIconProvider):
    def icon(self, of: Any) -> QIcon:
        is_file = isinstance(of, QFileInfo) and not of.isDir()
        pixmaps = QStyle.StandardPixmap
        return QApplication.style().standardIcon(pixmaps.SP_FileIcon if is_file else pixmaps.SP_DirIcon)

    def type(self, info: QFileInfo) -> str:
        return "Folder" if info.isDir() else info.suffix().upper()


# A dialog does not keep its provider alive.
_ICONS = _ByNameAlone()


def ask_files(parent: QWidget, title: str) -> list[str]:
    return _answer(_dialog(parent, title, _Mode.ExistingFiles))


def ask_file(parent: QWidget, title: str, kinds: Mapping[str, str] | None = None) -> Path | None:
    dialog = _dialog(parent, title, _Mode.ExistingFile)
    if kinds:
        dialog.setNameFilters(list(_filters(kinds)))
    return _one(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _dialog(parent, title, _Mode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _one(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each description to its suffix. The dialog adds the suffix itself, so it can ask before overwriting."""
    dialog, filters = _dialog(parent, title, _Mode.AnyFile), _filters(kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name)
    return _one(dialog)


def _dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog, sys.platform == "linux")
    # Where evidence is chosen, the dialog neither renames nor deletes.
    dialog.setOption(QFileDialog.Option.ReadOnly, mode in (_Mode.ExistingFile, _Mode.ExistingFiles))
    dialog.setIconProvider(_ICONS)
    dialog.setFileMode(mode)
    dialog.setDirectory(remembered(_last_folder(dialog)))
    return dialog


def _answer(dialog: QFileDialog) -> list[str]:
    paths = dialog.selectedFiles() if dialog.exec() else []
    if paths:
        remember(_last_folder(dialog), str(Path(paths[0]).parent))
    dialog.deleteLater()
    return paths


def _one(dialog: QFileDialog) -> Path | None:
    return next(map(Path, _answer(dialog)), None)


def _last_folder(dialog: QFileDialog) -> str:
    """Saving has a folder of its own, so that it does not start among the evidence."""
    return "folder/save" if dialog.fileMode() == _Mode.AnyFile else "folder/open"


def _filters(kinds: Mapping[str, str]) -> dict[str, str]:
    return {f"{description} (*{suffix})": suffix for description, suffix in kinds.items()}
