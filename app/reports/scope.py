"""What a report covers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from ganscope.app.casework.case import Case
from ganscope.app.casework.marks import KeptRegion
from ganscope.app.casework.results import StoredSettings
from ganscope.app.casework.rows import Row, nested, sorted_rows
from ganscope.app.reports.options import TEXTS, ReportOptions
from ganscope.engines.files import printable
from ganscope.engines.models.file import Model
from ganscope.engines.models.store import list_models
from ganscope.engines.problems import Problem
from ganscope.engines.record import ErrorRates, ModelUsed, Record, Regime
from ganscope.engines.settings import Settings, software_version

_SAMPLE = 2000


@dataclass(frozen=True)
class Scope:
    """`rows` are in the case's order. `in_case` counts all of the case's rows, and `texts` are the examiner's."""

    case: Case
    options: ReportOptions
    key: str
    settings: StoredSettings | None
    rows: list[Row]
    in_case: int
    texts: dict[str, str]
    date: str

    @classmethod
    def of(cls, case: Case, options: ReportOptions) -> "Scope":
        key = options.key or case.detail("settings")
        everything = case.rows(key)
        rows = everything if options.ids is None else _with_items(everything, set(options.ids))
        if options.ids is not None and not rows:
            raise Problem("None of the chosen files is in the case.")
        texts = {name: printable(options.texts[name]) if name in options.texts else case.detail(name) for name in TEXTS}
        date = datetime.now().astimezone().isoformat(timespec="seconds")
        return cls(case, options, key, case.settings(key), rows, len(everything), texts, date)

    @property
    def whole_case(self) -> bool:
        return len(self.rows) == self.in_case

    @property
    def extent(self) -> str:
        if self.whole_case:
            return "The whole case"
        return f"A selection: {len(self.rows):,} of the case's {self.in_case:,} files"

    @property
    def software(self) -> str:
        return f"GANscope {self.settings.software if self.settings else software_version()}"

    @cached_property
    def ranked(self) -> list[Row]:
        """The most suspicious first, and each item under the file that holds it."""
        return nested(sorted_rows(self.rows, "outcome"))

    @cached_property
    def numbers(self) -> dict[int, int]:
        """By row id, the number that a file has throughout a document."""
        return {row.id: number for number, row in enumerate(self.ranked, 1)}

    @property
    def used(self) -> list[ModelUsed]:
        return self.settings.models if self.settings else []

    @cached_property
    def other_models(self) -> bool:
        """Whether a scan on this machine would now use other models than those that gave the results."""
        return self.settings is not None and Settings.current(self.settings.engines).used != self.used

    @cached_property
    def models(self) -> dict[str, Model]:
        """By kind, the models that were used and are still on this machine."""
        hashes = {model.sha256 for model in self.used}
        return {model.card.kind: model for model in list_models()[0] if model.sha256 in hashes}

    @cached_property
    def sample(self) -> list[Record]:
        """Judged files' records, evenly chosen: enough to tell which kinds of picture the report is about."""
        judged = [row for row in self.ranked if row.judged]
        return [self.record(row) for row in judged[:: len(judged) // _SAMPLE + 1]]

    @cached_property
    def error_rates(self) -> dict[Regime, ErrorRates]:
        """What the models' cards said of those kinds when the files were analysed, the commonest kind first."""
        quoted = [(one.quality.regime, one.error_rates) for one in self.sample if one.quality and one.error_rates]
        rates = dict(quoted)
        return {regime: rates[regime] for regime, _ in Counter(regime for regime, _ in quoted).most_common()}

    def record(self, row: Row) -> Record:
        missing = Record(path="", sha256=row.sha256, status="error", error="Not analysed with these models.")
        return replace(self.case.record(row.id, self.key) or missing, path=printable(row.path))

    def kept_regions(self, row: Row) -> list[KeptRegion]:
        """Only those judged with this scan's models, since results of two scans are never mixed."""
        return [one for one in self.case.marks.kept_regions(row.id) if one.settings == self.key]

    def records(self) -> Iterator[tuple[Row, Record]]:
        return ((row, self.record(row)) for row in nested(self.rows))


def _with_items(rows: list[Row], chosen: set[int]) -> list[Row]:
    """A file's verdict follows the items inside it, so they come with it."""
    for row in nested(rows):
        if row.parent in chosen:
            chosen.add(row.id)
    return [row for row in rows if row.id in chosen]
