"""The list of a case's files, as a table or a grid of thumbnails, with its filters."""

from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QListView, QStackedWidget, QTableView, QWidget

from ganscope.app import wording
from ganscope.app.casework.rows import REVIEWS, Filter, Row
from ganscope.app.gui.preferences import preferences, remembered
from ganscope.app.gui.thumbnails import SIDE, Thumbnails
from ganscope.app.gui.triage_model import COLUMNS, TriageModel
from ganscope.app.gui.widgets import OneLine, choice, column, row, toggle
from ganscope.engines.registry import ENGINES, title_of

_Flag = QItemSelectionModel.SelectionFlag
# A longer list takes long enough to sort that doing so unasked would be felt.
_MOST_REARRANGED_LIVE = 20_000


class TriagePanel(QWidget):
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model = TriageModel(self)
        self.thumbnails = Thumbnails(self)
        self.current_id: int | None = None
        self.search = QLineEdit(placeholderText="Filter by name or note", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter")
        self.search.textChanged.connect(lambda: self._refilter())
        verdicts = {wording.outcome_label(outcome): outcome for outcome in wording.OUTCOMES}
        self.verdict = choice("Verdict", {"Any verdict": "", **verdicts}, self._refilter)
        self.review = choice(
            "Review status",
            {"Any review": None} | {text: name for name, text in REVIEWS.items()},
            self._refilter,
        )
        self.engine = choice(
            "Whose score",
            {"All engines": ""} | {title: name for name, title in zip(ENGINES, map(title_of, ENGINES), strict=True)},
            self._refilter,
        )
        self.least = choice(
            "Least score",
            {"Any score": 0.0} | {f"Score ≥ {least}": least for least in (0.5, 0.9, 0.99)},
            self._refilter,
        )
        self.as_grid = toggle("Grid", "Show thumbnails", self._switch_view)
        self.table, self.grid = self._build_table(), self._build_grid()
        self._views = QStackedWidget()
        self._views.addWidget(self.table)
        self._views.addWidget(self.grid)
        self._count = OneLine()
        filters = row(self.search, self.as_grid), row(self.verdict, self.review), row(self.engine, self.least)
        column(*filters, self._views, self._count, parent=self, grow=self._views)
        self._selection = self.table.selectionModel()
        self._selection.currentRowChanged.connect(self._follow_current)
        self.thumbnails.arrived.connect(self.grid.viewport().update)
        self._rearranging = False
        self._live = QTimer(self, singleShot=True, interval=700)
        self._live.timeout.connect(lambda: self.rearrange() if len(self.model.shown) <= _MOST_REARRANGED_LIVE else None)
        for section, width in enumerate(remembered("columns").split()):
            self.table.setColumnWidth(section, int(width))
        self.as_grid.setChecked(remembered("list") == "grid")

    def remember_layout(self) -> None:
        preferences().setValue("columns", " ".join(str(self.table.columnWidth(one)) for one in range(len(COLUMNS))))
        preferences().setValue("list", "grid" if self.as_grid.isChecked() else "table")

    @property
    def view(self) -> QAbstractItemView:
        return self.grid if self.as_grid.isChecked() else self.table

    @property
    def current(self) -> Row | None:
        return self.model.rows.get(self.current_id or 0)

    def selected(self) -> list[Row]:
        """The selected rows, or else the one that is shown."""
        spans = self._selection.selection()
        ids = dict.fromkeys(id for span in spans for id in self.model.shown[span.top() : span.bottom() + 1])  # type: ignore[attr-defined]
        return [self.model.rows[id] for id in ids] or ([self.current] if self.current else [])

    def neighbour(self, offset: int) -> Row | None:
        position = self._selection.currentIndex().row() + offset
        return self.model.at(position) if 0 <= position < len(self.model.shown) else None

    def step(self, offset: int) -> None:
        if neighbour := self.neighbour(offset):
            self.select(neighbour.id)

    def select(self, id: int) -> None:
        if id in self.model.shown:
            index = self.model.index(self.model.shown.index(id), 0)
            self._selection.setCurrentIndex(index, _Flag.ClearAndSelect | _Flag.Rows)
        elif id != self.current_id:
            self._selection.clear()
            self.current_id = id
            self.current_changed.emit()

    def reset(self, rows: list[Row]) -> None:
        before = self.current
        self.model.reset(rows)
        self.current_id = None
        self._show_count()
        same = before and (after := self.model.rows.get(before.id)) and after.path == before.path
        if before and same:
            self.select(before.id)
        elif self.model.shown:
            self.select(self.model.shown[0])
        else:
            self.current_changed.emit()

    def update_rows(self, rows: list[Row]) -> None:
        self.model.update(rows)
        self.view.viewport().update()
        self._show_count()
        if (self.model.order or self.model.filter != Filter()) and not self._live.isActive():
            self._live.start()

    def rearrange(self) -> None:
        """Sort and filter again, keeping the selection and the scroll position."""
        ids = self.model.arrangement()
        if ids != self.model.shown:
            selected, scroll = {row.id for row in self.selected()}, self.view.verticalScrollBar().value()
            self._rearranging = True
            self.model.show(ids)
            if self.current_id in ids:
                self._selection.setCurrentIndex(self.model.index(ids.index(self.current_id), 0), _Flag.NoUpdate)
            self._selection.select(
                self._spans([position for position, id in enumerate(ids) if id in selected]), _Flag.ClearAndSelect
            )
            self._rearranging = False
            self.view.doItemsLayout()
            self.view.verticalScrollBar().setValue(scroll)
        self._show_count()

    def _spans(self, positions: list[int]) -> QItemSelection:
        spans = QItemSelection()
        for _, numbered in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
            run = [position for _, position in numbered]
            spans.select(self.model.index(run[0], 0), self.model.index(run[-1], len(COLUMNS) - 1))
        return spans

    def _follow_current(self) -> None:
        index = self._selection.currentIndex()
        if not self._rearranging and index.isValid() and self.model.shown[index.row()] != self.current_id:
            self.current_id = self.model.shown[index.row()]
            self.current_changed.emit()

    def _refilter(self) -> None:
        boxes = (self.verdict, self.review, self.engine, self.least)
        self.model.filter = Filter(self.search.text(), *(box.currentData() for box in boxes))
        self.rearrange()

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        self.model.order = (COLUMNS[section][0], order == Qt.SortOrder.DescendingOrder) if section >= 0 else None
        self.rearrange()
        self.view.scrollToTop()

    def _show_count(self) -> None:
        shown, total = len(self.model.shown), len(self.model.rows)
        self._count.setText(
            f"{total:,} file{'s' * (total != 1)}" if shown == total else f"{shown:,} of {total:,} files shown"
        )

    def _switch_view(self) -> None:
        as_grid = self.as_grid.isChecked()
        self.model.thumbnail = self.thumbnails.get if as_grid else None
        # A list view lays out every row even while hidden.
        self.grid.setModel(self.model if as_grid else None)
        if as_grid:
            self.grid.setSelectionModel(self._selection)
        self._views.setCurrentWidget(self.view)
        self.view.setFocus()

    def _build_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setAccessibleName("Files")
        table.setAlternatingRowColors(True)
        table.setTabKeyNavigation(False)
        table.setModel(self.model)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = table.horizontalHeader()
        for section, (_, _, width, _) in enumerate(COLUMNS):
            header.resizeSection(section, width)
        # Highlighting a section asks the model about every selected row.
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        return table

    def _build_grid(self) -> QListView:
        grid = QListView(uniformItemSizes=True, batchSize=2000, gridSize=QSize(SIDE + 14, SIDE + 28))
        grid.setAccessibleName("Thumbnails")
        grid.setViewMode(QListView.ViewMode.IconMode)
        grid.setMovement(QListView.Movement.Static)
        grid.setResizeMode(QListView.ResizeMode.Adjust)
        grid.setLayoutMode(QListView.LayoutMode.Batched)
        grid.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        return grid
