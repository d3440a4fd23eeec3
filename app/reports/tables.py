"""Records as CSV, for the command line and for reports."""

import csv
from typing import Any, TextIO

from ganscope.app.file_facts import fact_columns
from ganscope.engines.files import displayable
from ganscope.engines.record import Record, Region
from ganscope.engines.registry import ENGINES

_FORMULA_STARTS = ("=", "+", "-", "@")
_SIMPLE = ("path", "sha256", "status", "error", "width", "height", "verdict", "score", "threshold", "likelihood_ratio")


def flat(record: Record) -> dict[str, Any]:
    scores, rates = {result.engine: result.score for result in record.engines}, record.error_rates
    return {name: getattr(record, name) for name in _SIMPLE} | {
        **{f"{engine}_score": scores.get(engine) for engine in ENGINES},
        "faces": len(record.faces),
        "declares_ai": record.provenance.declares_ai,
        "reasons": " ".join(record.reasons),
        "false_alarm_rate": rates and round(rates.false_alarms / max(rates.real, 1), 4),
        "detection_rate": rates and round(rates.detected / max(rates.generated, 1), 4),
        "models": "; ".join(f"{model.name} {model.sha256}" for model in record.models),
        "headline": record.headline,
        "regions": "; ".join(map(_region_text, record.regions)),
        "parent": record.parent and record.parent.path,
        "parent_sha256": record.parent and record.parent.sha256,
        **fact_columns(record),
    }


class SafeCsv:
    """A CSV whose text cells no spreadsheet runs as formulas, and no terminal obeys."""

    def __init__(self, file: TextIO, extra_columns: tuple[str, ...] = ()) -> None:
        self._writer = csv.DictWriter(file, [*flat(Record(path="")), *extra_columns], quoting=csv.QUOTE_NONNUMERIC)
        self._writer.writeheader()

    def write(self, record: Record, **extra: Any) -> None:
        self._writer.writerow({name: _as_text(name, value) for name, value in (flat(record) | extra).items()})


def _as_text(column: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = displayable(value, keep_lines=column == "note")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _region_text(region: Region) -> str:
    timed = region.from_seconds is not None
    place = f"{region.from_seconds:.1f}-{region.to_seconds:.1f} s" if timed else ",".join(map(str, region.box))
    return " ".join(str(part) for part in (region.kind, place, region.verdict, region.score) if part is not None)
