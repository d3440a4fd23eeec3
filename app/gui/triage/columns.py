"""What the table shows of each row. Every registered engine gets a column."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ganscope.app import wording
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.engines.files import displayable
from ganscope.engines.registry import ENGINES


class Column(NamedTuple):
    """`field` is what it sorts by."""

    field: str
    heading: str
    width: int
    text: Callable[[Row], str]


def columns() -> list[Column]:
    return [
        Column("name", "File", 250, _indented_name),
        Column("outcome", "Verdict", 200, verdict_text),
        Column("score", "Score", 64, lambda row: wording.score_text(row.score)),
        Column("finding", "Finding", 110, lambda row: row.finding_text if row.finding else ""),
        Column("tags", "Tags", 110, lambda row: ", ".join(row.tags)),
        Column("source", "Source", 120, lambda row: row.source),
        Column("note", "Note", 130, lambda row: row.note.partition("\n")[0]),
        *(Column(name, engine.title, 108, partial(_engine_score, name)) for name, engine in ENGINES.items()),
        Column("path", "Path", 420, lambda row: displayable(row.path)),
    ]


def verdict_text(row: Row) -> str:
    """The symbol stands beside words. Beside a number, a dash would read as a minus sign."""
    if row.integrity != "ok":
        return f"≠ {row.integrity.capitalize()}"
    if row.error:
        return f"{wording.outcome_label(row.outcome)}: {row.error}"
    if row.rests_on_declaration:
        return f"{wording.OUTCOMES[row.outcome][0]} Declares AI"
    return wording.outcome_label(row.outcome) + (" …" if row.preliminary else "")


def summary(row: Row) -> str:
    lines = (
        displayable(row.path),
        wording.OUTCOMES[row.outcome][1] + (" (preliminary)" if row.preliminary else ""),
        row.score is not None and f"Score {wording.score_text(row.score)}",
        row.error,
        INTEGRITY.get(row.integrity),
        row.source and f"Source: {row.source}",
    )
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _indented_name(row: Row) -> str:
    depth = row.member.count("!/")
    return "    " * (depth - 1) + f"  ↳ {row.name}" if depth else row.name


def _engine_score(engine: str, row: Row) -> str:
    return wording.score_text(row.scores.get(engine))
