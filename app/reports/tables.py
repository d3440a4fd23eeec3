"""Records as CSV and JSON, for the command line and for reports."""

import csv
from typing import Any, TextIO

import msgspec

from ganscope.app.reports.contents import Contents
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import software_version

_FORMULA_STARTS = ("=", "+", "-", "@")


def flat(record: Record) -> dict[str, Any]:
    scores, rates = {result.engine: result.score for result in record.engines}, record.error_rates
    simple = (
        "path",
        "sha256",
        "status",
        "error",
        "width",
        "height",
        "verdict",
        "score",
        "threshold",
        "likelihood_ratio",
    )
    return {name: getattr(record, name) for name in simple} | {
        **{f"{engine}_score": scores.get(engine) for engine in ENGINES},
        "faces": len(record.faces),
        "declares_ai": record.provenance.declares_ai,
        "reasons": " ".join(record.reasons),
        "false_alarm_rate": rates and round(rates.false_alarms / max(rates.real, 1), 4),
        "detection_rate": rates and round(rates.detected / max(rates.generated, 1), 4),
        "models": "; ".join(f"{model.name} {model.sha256}" for model in record.models),
    }


class SafeCsv:
    """A CSV whose text cells no spreadsheet runs as formulas."""

    def __init__(self, file: TextIO, extra_columns: tuple[str, ...] = ()) -> None:
        self._writer = csv.DictWriter(file, [*flat(Record(path="")), *extra_columns], quoting=csv.QUOTE_NONNUMERIC)
        self._writer.writeheader()

    def write(self, record: Record, **extra: Any) -> None:
        self._writer.writerow({name: _as_text(value) for name, value in (flat(record) | extra).items()})


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value


def _heading(contents: Contents) -> dict[str, str]:
    return {
        "case_id": contents.case.detail("case_id"),
        "examiner": contents.case.detail("examiner"),
        "date": contents.date,
        "software": f"GANscope {contents.settings.software if contents.settings else software_version()}",
    }


def write_csv(contents: Contents, file: TextIO) -> Work[None]:
    heading = _heading(contents)
    table = SafeCsv(file, ("review", "note", "integrity", *heading))
    for done, (row, record) in enumerate(contents.items(), 1):
        table.write(record, review=row.review, note=row.note, integrity=row.integrity, **heading)
        yield Progress("Writing the report", done, len(contents.rows))


def write_json(contents: Contents, file: TextIO, method: list[str], limits: list[str]) -> Work[None]:
    """Written item by item, so that memory does not grow with the case."""
    head = _heading(contents) | {
        "models": contents.settings.models if contents.settings else [],
        "method": method,
        "limits": limits,
        "log": list(contents.case.log_entries()) if contents.whole_case else [],
    }
    file.write(msgspec.json.encode(head).decode().removesuffix("}") + ',"items":[')
    for done, (row, record) in enumerate(contents.items(), 1):
        item = msgspec.to_builtins(record) | {"review": row.review, "note": row.note, "integrity": row.integrity}
        file.write(("\n" if done == 1 else ",\n") + msgspec.json.encode(item).decode())
        yield Progress("Writing the report", done, len(contents.rows))
    file.write("\n]}\n")
