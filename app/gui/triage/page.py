"""The Triage mode: every file of the case, as a gallery or a table across the window."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.controls import Segments, choice, slider, tool
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import column, holding, row, styled
from ganscope.app.gui.kit.preferences import remember, remembered
from ganscope.app.gui.kit.text import hint, label
from ganscope.app.gui.triage.arrangement import GROUPINGS, Arrangement, Copies, Lookalikes
from ganscope.app.gui.triage.filters import Filters
from ganscope.app.gui.triage.gallery import GalleryView
from ganscope.app.gui.triage.model import GROUP_FIELD, NOT_INTACT, FileModel
from ganscope.app.gui.triage.selection import Selection
from ganscope.app.gui.triage.table import FileTable
from ganscope.app.gui.triage.thumbnails import Thumbnails
from ganscope.app.gui.triage.tiles import TilePainter
from ganscope.app.scanning.miniatures import Miniatures

# A longer list takes long enough to sort that doing so unasked would be felt.
_MOST_REARRANGED_LIVE = 20_000
_ORDERS = {"Suspicion": ("outcome", False), "Name": ("name", False), "As added": None}


class TriagePage(QWidget):
    activated = Signal()
    grouping_chosen = Signal()

    def __init__(self, miniatures: Miniatures, shown_seconds: Callable[[Row], float | None] = lambda _: None) -> None:
        """`shown_seconds` gives the frame on which a video's verdict rests."""
        super().__init__()
        self.files = FileModel(self)
        self.selection = Selection(self.files)
        self.tiles = TilePainter(self.files, Thumbnails(self, miniatures, shown_seconds))
        self.filters = Filters(self)
        side = int(remembered("tile", "160"))
        self.gallery = GalleryView(self.files, self.tiles, side)
        self.gallery.setSelectionModel(self.selection.indexes)
        self.table = FileTable(self.files, self.selection.indexes)
        self._views = QStackedWidget()
        for view in (self.gallery, self.table):
            self._views.addWidget(view)
            view.doubleClicked.connect(lambda: self.activated.emit())
            for key in ("Return", "Enter"):
                entering = QShortcut(QKeySequence(key), view)
                entering.setContext(Qt.ShortcutContext.WidgetShortcut)
                entering.activated.connect(self.activated)
        self.nothing = styled(label(), "muted")
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column(self.nothing, parent=self.gallery.viewport())
        self.show_all = tool("Show all", "Clear every filter", self._show_all, icon("filter-remove-outline"))
        self._busy = hint(wrap=False)
        self.grouping = choice("Group by", GROUPINGS, self._group)
        self.order = choice("Sort by", list(_ORDERS), self._sort_as_chosen)
        self.tile_size = slider("Tile size", 96, 360, side, self.gallery.set_side)
        self.tile_size.setFixedWidth(84)
        self.form = Segments()
        self.form.add("gallery", "", "Gallery", icon("view-grid-outline"))
        self.form.add("table", "", "Table", icon("table"))
        self.form.clicked.connect(self.show_as)
        column(self._build_bar(), self.filters.finer, self._views, parent=self, grow=self._views, gap=0)
        self._live = QTimer(self, singleShot=True, interval=700)
        self._live.timeout.connect(self.rearrange)
        self.filters.changed.connect(self._refilter)
        self.files.changed.connect(self._show_counts)
        self.table.horizontalHeader().sectionClicked.connect(self._sort_by_section)
        self._rearrange_as(grouping=self.grouping.currentData(), order=_ORDERS[self.order.currentText()])
        self.show_as(remembered("form", "gallery"))

    @property
    def view(self) -> QAbstractItemView:
        return self.table if self.form.value == "table" else self.gallery

    def show_as(self, form: str) -> None:
        self.form.show_value(form)
        self._views.setCurrentWidget(self.view)
        self.tile_size.setEnabled(self.view is self.gallery)
        self.focus_current()

    def focus_current(self) -> None:
        self.view.setFocus()
        self.view.scrollTo(self.selection.indexes.currentIndex())

    def replace_rows(self, rows: list[Row], same_case: bool) -> None:
        current = self.selection.current if same_case else None
        if not same_case:
            self.filters.clear()
            self.files.use_copies(Copies())
            self.files.arrangement = Arrangement(
                grouping=self.grouping.currentData(), order=self.files.arrangement.order
            )
        self.files.replace_rows(rows)
        self.selection.start_again(current.id if current else None)

    def update_rows(self, rows: list[Row]) -> None:
        self.files.update_rows(rows)
        if len(self.files.rows) <= _MOST_REARRANGED_LIVE and not self._live.isActive():
            self._live.start()

    def remove_rows(self, ids: list[int]) -> None:
        self.selection.kept_through(lambda: self.files.remove_rows(ids))
        if not self.selection.current:
            successor = self.selection.neighbour(1) or self.selection.neighbour(-1)
            self.selection.start_again(successor.id if successor else None)

    def show_copies(self, copies: Copies) -> None:
        self.files.use_copies(copies)
        self.rearrange()

    def show_busy(self, text: str) -> None:
        self._busy.setText(text)

    def show_like(self, like: Lookalikes) -> None:
        self.filters.clear()
        self._refilter(like=like)

    def rearrange(self) -> None:
        """Sort and filter again, keeping the selection and the scroll position."""
        self._live.stop()
        ids, bands = self.files.arranged()
        if (ids, bands) != (self.files.shown, self.files.bands):
            scroll = self.view.verticalScrollBar().value()
            self.selection.kept_through(lambda: self.files.show(ids, bands))
            self.view.doItemsLayout()
            self.view.verticalScrollBar().setValue(scroll)

    def sort_by(self, field: str, descending: bool) -> None:
        named = [name for name, order in _ORDERS.items() if order == (field, descending)]
        self.order.blockSignals(True)
        self.order.setCurrentIndex(self.order.findText(named[0]) if named else -1)
        self.order.blockSignals(False)
        self._rearrange_as(order=(field, descending))

    def shut_down(self) -> None:
        remember("tile", self.tile_size.value())
        remember("form", self.form.value or "")
        self.table.remember_widths()
        self._live.stop()
        self.tiles.thumbnails.background.close()

    def _build_bar(self) -> QWidget:
        self.order.setPlaceholderText("A column")
        counts = row(*self.filters.counts.values(), self.filters.more, self.show_all, self._busy, gap=2)
        arranging = hint("Group", wrap=False), self.grouping, hint("Sort", wrap=False), self.order
        bar = row(counts, None, *arranging, self.tile_size, self.form, gap=6)
        bar.setContentsMargins(6, 3, 8, 4)
        return styled(holding(bar), "top-bar")

    def _rearrange_as(self, **changes: Any) -> None:
        self.files.arrangement = replace(self.files.arrangement, **changes)
        self.table.show_arrangement()
        self.rearrange()
        self.view.scrollToTop()
        self._show_counts()

    def _refilter(self, **changes: Any) -> None:
        filters = self.filters
        not_intact = filters.counted == NOT_INTACT
        self._rearrange_as(filter=filters.filter, not_intact=not_intact, trait=filters.trait.currentData(), **changes)

    def _show_all(self) -> None:
        self.filters.clear()
        self._refilter(like=None)
        self.focus_current()

    def _group(self) -> None:
        self._rearrange_as(grouping=self.grouping.currentData(), like=None)
        self.grouping_chosen.emit()

    def _sort_as_chosen(self) -> None:
        self._rearrange_as(order=_ORDERS[self.order.currentText()])

    def _sort_by_section(self, section: int) -> None:
        field = self.files.columns[section].field
        if field == GROUP_FIELD:
            self.table.show_arrangement()
            return
        if self.files.arrangement.grouping == "verdict":
            # The table has no headings for verdicts, so an order within each would look like no order.
            self.grouping.setCurrentIndex(self.grouping.findData(""))
        self.sort_by(field, descending=self.files.arrangement.order == (field, False))

    def _show_counts(self) -> None:
        self.filters.show_counts(self.files.counts)
        self.show_all.setVisible(self.files.arrangement.hides_rows)
        self.nothing.setText("No file matches the filters." if self.files.rows else "Drop files or folders here.")
        self.nothing.setVisible(not self.files.shown)
        self.view.viewport().update()
