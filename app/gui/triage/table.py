"""The files as rows that sort by any column."""

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from ganscope.app.gui.kit.preferences import remember, remembered
from ganscope.app.gui.triage.model import GROUP_FIELD, FileModel


class FileTable(QTableView):
    def __init__(self, files: FileModel, selection: QItemSelectionModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._files = files
        self.setAccessibleName("Files")
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setModel(files)
        self.setSelectionModel(selection)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        for section, column in enumerate(files.columns):
            header.resizeSection(section, int(remembered(f"width/{column.field}", str(column.width))))
        header.moveSection(files.section_of(GROUP_FIELD), 0)
        # A header that shares the selection asks the model about every selected row at each paint.
        header.setSelectionModel(QItemSelectionModel(files, self))
        header.setSortIndicatorShown(True)

    def show_arrangement(self) -> None:
        arrangement = self._files.arrangement
        self.setColumnHidden(self._files.section_of(GROUP_FIELD), arrangement.grouping in ("", "verdict"))
        field, descending = arrangement.order or (None, False)
        self.horizontalHeader().setSortIndicator(
            self._files.section_of(field) if field else -1,
            Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder,
        )

    def remember_widths(self) -> None:
        for section, column in enumerate(self._files.columns):
            if self.columnWidth(section) not in (0, int(remembered(f"width/{column.field}", str(column.width)))):
                remember(f"width/{column.field}", self.columnWidth(section))

    def keyboardSearch(self, _: str) -> None:
        """Letters are commands here, so a mistyped one must not move the selection."""
