"""The case's rows as a Qt table."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal

from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.text import paragraph
from ganscope.app.gui.kit.theme import outcome_colour
from ganscope.app.gui.triage.arrangement import Arrangement, Arranger, Copies
from ganscope.app.gui.triage.badges import analyst_badges, file_badges
from ganscope.app.gui.triage.columns import Column, columns, summary
from ganscope.app.gui.triage.grid import Band

Index = QModelIndex | QPersistentModelIndex
# Counted beside the outcomes.
NOT_INTACT, INCOMPLETE = "not_intact", "incomplete"
GROUP_FIELD = "group"
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ANSWERED = {
    int(role) for role in (_Role.DisplayRole, _Role.ForegroundRole, _Role.ToolTipRole, _Role.AccessibleDescriptionRole)
}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class FileModel(QAbstractTableModel):
    """Sorts and filters a plain list. Qt's proxy model would call back into Python for each comparison."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns = [*columns(), Column(GROUP_FIELD, "Group", 170, lambda _: "")]
        self.rows: dict[int, Row] = {}
        self.shown: list[int] = []
        self.bands: list[Band] = []
        self.counts: Counter[str] = Counter()
        self.arrangement = Arrangement()
        self.copies = Copies()
        self._band_ends: list[int] = []
        self._arranger = Arranger(self.rows, self.copies)

    def at(self, position: int) -> Row:
        return self.rows[self.shown[position]]

    def section_of(self, field: str) -> int:
        return [column.field for column in self.columns].index(field)

    def last_index(self, position: int) -> QModelIndex:
        return self.index(position, len(self.columns) - 1)

    def rows_between(self, first: int, last: int) -> QItemSelection:
        return QItemSelection(self.index(first, 0), self.last_index(last))

    def replace_rows(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = {row.id: row for row in rows}
        self.counts, self._arranger = _counted(rows), Arranger(self.rows, self.copies)
        self._lay_out(*self.arranged())
        self.endResetModel()
        self.changed.emit()

    def update_rows(self, rows: list[Row]) -> None:
        """New rows go to the end, and changed ones stay put until the next `show`."""
        added = [] if self.arrangement.like else [row for row in rows if row.id not in self.rows]
        self.counts.subtract(_counted([self.rows[row.id] for row in rows if row.id in self.rows]))
        self.counts.update(_counted(rows))
        self._arranger = Arranger(self.rows, self.copies)
        self.rows.update((row.id, row) for row in rows)
        if new := [row.id for row in self.arrangement.admitted(added, self.copies)]:
            title = "Just added" if self.arrangement.grouping else ""
            bands = list(self.bands)
            earlier = bands.pop().size if bands and bands[-1].title == title else 0
            self.beginInsertRows(_ROOT, len(self.shown), len(self.shown) + len(new) - 1)
            self._lay_out(self.shown + new, [*bands, Band(title, earlier + len(new))])
            self.endInsertRows()
        self.changed.emit()

    def use_copies(self, copies: Copies) -> None:
        self.copies, self._arranger = copies, Arranger(self.rows, copies)
        self.changed.emit()

    def remove_rows(self, ids: Iterable[int]) -> None:
        gone = set(ids)
        self.replace_rows([row for row in self.rows.values() if row.id not in gone])

    def arranged(self) -> tuple[list[int], list[Band]]:
        return self._arranger.arrange(self.arrangement)

    def show(self, ids: list[int], bands: list[Band]) -> None:
        self.beginResetModel()
        self._lay_out(ids, bands)
        self.endResetModel()
        self.changed.emit()

    def description(self, row: Row) -> str:
        badges = (*file_badges(row, self.copies), *analyst_badges(row))
        return "\n".join([summary(row), *(badge.meaning for badge in badges)])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            return self.columns[section].heading
        return _LEFT if role == _Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _ANSWERED:
            return None
        row, column = self.at(index.row()), self.columns[index.column()]
        if role == _Role.DisplayRole and column.field == GROUP_FIELD:
            return self.bands[bisect_right(self._band_ends, index.row())].title
        if role == _Role.DisplayRole:
            return column.text(row)
        if role == _Role.ForegroundRole:
            return outcome_colour(row.outcome) if column.field == "outcome" else None
        return paragraph(self.description(row)) if role == _Role.ToolTipRole else self.description(row)

    def _lay_out(self, ids: list[int], bands: list[Band]) -> None:
        self.shown, self.bands = ids, bands
        self._band_ends = list(accumulate(band.size for band in bands))


def _counted(rows: list[Row]) -> Counter[str]:
    counts = Counter(map(attrgetter("outcome"), rows))
    counts[NOT_INTACT] = sum(row.integrity != "ok" for row in rows)
    counts[INCOMPLETE] = counts["waiting"] + sum(map(attrgetter("preliminary"), rows))
    return counts
