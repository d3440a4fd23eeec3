"""The counts of each verdict, which filter on a click, and the finer filters under them."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QToolButton

from ganscope.app import wording
from ganscope.app.casework.rows import EARLIER_MARKS, FINDINGS, Filter
from ganscope.app.gui.kit.controls import choice, offer, text_field, toggle, tool
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import holding, row, styled
from ganscope.app.gui.triage.arrangement import TRAITS
from ganscope.app.gui.triage.model import NOT_INTACT
from ganscope.engines.registry import ENGINES

_COUNTED = wording.OUTCOMES | {NOT_INTACT: ("≠", "Changed or missing")}
_VERDICTS = ("likely_generated", "inconclusive", "no_artifacts_found")


class Filters(QObject):
    """Owns the widgets, which the window places apart: the search in its toolbar, the rest above the files."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.counted = ""
        self._spelt_out: tuple[str, ...] = _VERDICTS
        self._shown_counts: Counter[str] = Counter()
        self.search = text_field("Search", "Name, note, tag or source", icon("magnify"))
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(lambda: self.changed.emit())
        self.counts = {name: self._count_button(name) for name in _COUNTED}
        self.finding = choice("Finding", _finding_options(earlier=False), self.changed.emit)
        self.tag = choice("Tag", {"Any tag": ""}, self.changed.emit)
        self.trait = choice("Kind of file", {"Any file": ""} | {name: name for name in TRAITS}, self.changed.emit)
        engines = {engine.title: name for name, engine in ENGINES.items()}
        self.engine = choice("Whose score", {"All engines": ""} | engines, self.changed.emit)
        scores = {f"Score ≥ {least}": least for least in (0.5, 0.9, 0.99)}
        self.least = choice("Least score", {"Any score": 0.0} | scores, self.changed.emit)
        self._choices = self.finding, self.tag, self.trait, self.engine, self.least
        self.finer = styled(holding(row(*self._choices, None, margin=6)), "top-bar")
        self.finer.hide()
        self.more = toggle("Filters", "Filter by finding, tag, kind or score", self._show_finer, icon("filter-variant"))

    @property
    def filter(self) -> Filter:
        return Filter(
            text=self.search.text(),
            outcome="" if self.counted == NOT_INTACT else self.counted,
            finding=self.finding.currentData(),
            tag=self.tag.currentData(),
            engine=self.engine.currentData(),
            least=self.least.currentData(),
        )

    def clear(self) -> None:
        """Without saying so: the caller arranges the rows once."""
        self.blockSignals(True)
        self.search.clear()
        self._count_only("")
        for box in self._choices:
            box.setCurrentIndex(0)
        self.blockSignals(False)

    def shorten(self, short: bool) -> None:
        self._spelt_out = () if short else _VERDICTS
        self.show_counts(self._shown_counts)

    def show_counts(self, counts: Counter[str]) -> None:
        self._shown_counts = counts
        for name, widget in self.counts.items():
            symbol, title = _COUNTED[name]
            # Brackets keep a dash from reading as a minus sign.
            widget.setText(
                f"{symbol} {title}  {counts[name]:,}" if name in self._spelt_out else f"{symbol} ({counts[name]:,})"
            )
            widget.setAccessibleName(f"{title}: {counts[name]:,}")
            widget.setVisible(name in _VERDICTS or counts[name] > 0 or name == self.counted)

    def offer_marks(self, tags: list[str], earlier: bool) -> None:
        """`earlier` adds the marks of an earlier release, which only a case from then can hold."""
        before = self.filter
        offer(self.tag, {"Any tag": ""} | {f"Tag: {tag}": tag for tag in tags})
        offer(self.finding, _finding_options(earlier))
        if self.filter != before:
            self.changed.emit()

    def _count_button(self, name: str) -> QToolButton:
        widget = tool("", f"{_COUNTED[name][1]}: show only these", partial(self._click_count, name))
        widget.setCheckable(True)
        widget.setProperty("outcome", name)
        return widget

    def _click_count(self, name: str) -> None:
        self._count_only("" if name == self.counted else name)

    def _count_only(self, name: str) -> None:
        self.counted = name
        for other, widget in self.counts.items():
            widget.setChecked(other == name)
        self.changed.emit()

    def _show_finer(self) -> None:
        self.finer.setVisible(self.more.isChecked())


def _finding_options(earlier: bool) -> dict[str, str | None]:
    findings = FINDINGS | EARLIER_MARKS if earlier else FINDINGS
    return {"Any finding": None} | {text: name for name, text in findings.items()}
