"""The case's rows as a Qt table."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QPixmap

from ganscope.app import wording
from ganscope.app.casework.rows import REVIEWS, Filter, Row, sorted_rows
from ganscope.app.gui.preferences import outcome_colour
from ganscope.app.gui.widgets import tooltip
from ganscope.engines.files import printable

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()


def _verdict_text(row: Row) -> str:
    symbol = wording.OUTCOMES[row.outcome][0]
    if row.integrity != "ok":
        return f"≠ {row.integrity}"
    if row.rests_on_declaration:
        return f"{symbol}  declared"
    cause = row.error and row.error.removeprefix("The file ").removeprefix("is ")
    return f"{symbol}  {cause or wording.score_text(row.score)}{' …' * row.preliminary}"


# Each column's field, heading, width and text.
COLUMNS: list[tuple[str, str, int, Callable[[Row], str]]] = [
    ("name", "File", 128, lambda row: row.name),
    ("outcome", "Verdict", 88, _verdict_text),
    ("review", "Review", 96, lambda row: (REVIEWS[row.review] if row.review else "") + " ✎" * bool(row.note)),
    ("score", "Score", 60, lambda row: wording.score_text(row.score)),
    ("spectrum", "Spectrum", 78, lambda row: wording.score_text(row.spectrum)),
    ("landmarks", "Landmarks", 84, lambda row: wording.score_text(row.landmarks)),
    ("backbone", "Backbone", 78, lambda row: wording.score_text(row.backbone)),
    ("path", "Path", 420, lambda row: printable(row.path)),
]


class TriageModel(QAbstractTableModel):
    """Sorts and filters a plain list. Qt's proxy model would call back into Python for each comparison."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: dict[int, Row] = {}
        self.shown: list[int] = []
        self.filter = Filter()
        self.order: tuple[str, bool] | None = None
        self.thumbnail: Callable[[Row], QPixmap] | None = None

    def at(self, position: int) -> Row:
        return self.rows[self.shown[position]]

    def reset(self, rows: list[Row]) -> None:
        self.beginResetModel()
        self.rows = {row.id: row for row in rows}
        self.shown = self.arrangement()
        self.endResetModel()

    def update(self, rows: list[Row]) -> None:
        """New rows go to the end, and changed ones stay put until the next `show`."""
        new = [row.id for row in self.filter.apply([row for row in rows if row.id not in self.rows])]
        self.rows.update((row.id, row) for row in rows)
        if new:
            self.beginInsertRows(_ROOT, len(self.shown), len(self.shown) + len(new) - 1)
            self.shown += new
            self.endInsertRows()

    def arrangement(self) -> list[int]:
        rows = self.filter.apply(list(self.rows.values()))
        return [row.id for row in (sorted_rows(rows, *self.order) if self.order else rows)]

    def show(self, ids: list[int]) -> None:
        self.beginResetModel()
        self.shown = ids
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return COLUMNS[section][1] if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = _ANSWERS.get(role)
        return answer(self, self.at(index.row()), index.column()) if answer else None


def _text(model: TriageModel, row: Row, column: int) -> str:
    return f"{_verdict_text(row)}  {row.name}" if model.thumbnail else COLUMNS[column][3](row)


def _summary(row: Row) -> str:
    lines = (
        printable(row.path),
        wording.OUTCOMES[row.outcome][1] + " (preliminary)" * row.preliminary,
        row.error,
        row.note,
    )
    return "\n".join(filter(None, lines))


_ANSWERS: dict[int, Callable[[TriageModel, Row, int], Any]] = {
    _Role.DisplayRole: _text,
    _Role.ForegroundRole: lambda model, row, column: (
        outcome_colour(row.outcome) if column == 1 or model.thumbnail else None
    ),
    _Role.DecorationRole: lambda model, row, _: model.thumbnail and model.thumbnail(row),
    _Role.ToolTipRole: lambda _, row, __: tooltip(_summary(row)),
    _Role.AccessibleDescriptionRole: lambda _, row, __: _summary(row),
}
