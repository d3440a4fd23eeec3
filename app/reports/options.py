"""What the analyst chooses about a report."""

from collections.abc import Sequence

from msgspec import Struct

from ganscope.engines.problems import Problem

SUFFIXES = (".html", ".pdf", ".csv", ".json")
# In the report's order. The first page, the contents and the signature block are always there.
SECTIONS = {
    "sheet": "Contact sheet",
    "groups": "Copies and near-copies",
    "exhibits": "Exhibits",
    "details": "Maps, error levels, noise and tags",
    "method": "Method, validation and limits",
    "files": "List of files",
    "log": "Log",
}
EXHIBITS = {
    "marked": "Marked and accused files, shortened if there are many",
    "large": "Marked and accused files, a page each",
    "all": "Every judged file, a page each",
}
TEXTS = {"request": "what was asked", "conclusion": "the examiner's conclusion", "lab": "the laboratory's name"}


class ReportOptions(Struct, frozen=True, kw_only=True):
    """None stands for the case's latest scan, for all of its files, and for the text that the case holds."""

    key: str | None = None
    ids: Sequence[int] | None = None
    sections: Sequence[str] = tuple(SECTIONS)
    exhibits: str = "marked"
    request: str | None = None
    conclusion: str | None = None
    lab: str | None = None

    def __post_init__(self) -> None:
        if unknown := [name for name in self.sections if name not in SECTIONS]:
            raise Problem(f"A report has no section {unknown[0]}. Its sections are {', '.join(SECTIONS)}.")
        if self.exhibits not in EXHIBITS:
            raise Problem(f"The choices for exhibits are {', '.join(EXHIBITS)}.")

    @property
    def texts(self) -> dict[str, str]:
        """Those that were given."""
        return {name: getattr(self, name) for name in TEXTS if getattr(self, name) is not None}
