"""Which file is current and which are selected. The gallery, the table and the film strip share it."""

from collections.abc import Callable
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, Signal

from ganscope.app.casework.rows import Row
from ganscope.app.gui.triage.model import FileModel

_Flag = QItemSelectionModel.SelectionFlag


class Selection(QObject):
    """The current file stays current when a filter hides it, so that a finding never takes it from under the analyst."""

    current_changed = Signal()
    changed = Signal()

    def __init__(self, files: FileModel) -> None:
        super().__init__(files)
        self.files = files
        self.indexes = QItemSelectionModel(files, self)
        self._current_id = 0
        self._vacated = 0
        self._restoring = False
        self.indexes.currentRowChanged.connect(self._follow)
        self.indexes.selectionChanged.connect(self._announce)

    @property
    def current(self) -> Row | None:
        return self.files.rows.get(self._current_id)

    @property
    def position(self) -> int:
        """Of the current file or, while it is hidden, of the one that took its place."""
        index = self.indexes.currentIndex()
        return index.row() if index.isValid() else self._vacated

    @property
    def rows(self) -> list[Row]:
        """The selected rows, or else the current one."""
        rows = [self.files.rows[id] for id in self._selected_ids()]
        return rows or ([self.current] if self.current else [])

    def neighbour(self, offset: int) -> Row | None:
        hidden = not self.indexes.currentIndex().isValid()
        position = self.position + (offset - 1 if hidden and offset > 0 else offset)
        return self.files.at(position) if 0 <= position < len(self.files.shown) else None

    def step(self, offset: int) -> None:
        if neighbour := self.neighbour(offset):
            self.select(neighbour.id)

    def select(self, id: int) -> None:
        if id in self.files.shown:
            index = self.files.index(self.files.shown.index(id), 0)
            self.indexes.setCurrentIndex(index, _Flag.ClearAndSelect | _Flag.Rows)
        else:
            self.indexes.clear()
            self._make_current(id)

    def start_again(self, id: int | None) -> None:
        """After the rows were replaced: on that file, or else on the first."""
        self._current_id, self._vacated = -1, 0
        self.select(id or next(iter(self.files.shown), 0))

    def kept_through(self, rearrange: Callable[[], None]) -> None:
        selected, self._vacated = set(self._selected_ids()), self.position
        self._restoring = True
        rearrange()
        shown = self.files.shown
        self._vacated = min(self._vacated, len(shown))
        wanted = selected | {self._current_id}
        positions = [position for position, id in enumerate(shown) if id in wanted]
        for position in positions:
            if shown[position] == self._current_id:
                self.indexes.setCurrentIndex(self.files.index(position, 0), _Flag.NoUpdate)
        self.indexes.select(self._spans([one for one in positions if shown[one] in selected]), _Flag.ClearAndSelect)
        self._restoring = False
        self.changed.emit()

    def _selected_ids(self) -> list[int]:
        spans = self.indexes.selection().toList()
        return list(dict.fromkeys(id for span in spans for id in self.files.shown[span.top() : span.bottom() + 1]))

    def _spans(self, positions: list[int]) -> QItemSelection:
        spans = QItemSelection()
        # Within a run of neighbours, a position stays the same distance from its place in the list.
        for _, numbered in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
            run = [position for _, position in numbered]
            spans.select(self.files.index(run[0], 0), self.files.last_index(run[-1]))
        return spans

    def _follow(self) -> None:
        index = self.indexes.currentIndex()
        if index.isValid() and not self._restoring:
            self._make_current(self.files.shown[index.row()])

    def _make_current(self, id: int) -> None:
        if id != self._current_id:
            self._current_id = id
            self.current_changed.emit()
            self.changed.emit()

    def _announce(self) -> None:
        if not self._restoring:
            self.changed.emit()
