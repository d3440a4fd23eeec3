"""A report as data: every file's record as CSV or JSON, with what the examiner added."""

from pathlib import Path
from typing import Any

import msgspec

from ganscope.app.casework.groups.find import Group
from ganscope.app.casework.rows import Row
from ganscope.app.reports.method import LIMITS, method_sentences
from ganscope.app.reports.scope import Scope
from ganscope.app.reports.tables import SafeCsv
from ganscope.engines.files import printable
from ganscope.engines.jobs.progress import Progress, Work

# By row id: the group's number, and whether the file is its best copy.
Places = dict[int, tuple[int, bool]]


def write_csv(scope: Scope, groups: list[Group], path: Path) -> Work[None]:
    heading, places = _heading(scope), _places(groups)
    # Excel reads a CSV as UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = SafeCsv(file, (*_marks(Row(0, ""), places), *heading))
        for done, (row, record) in enumerate(scope.records(), 1):
            table.write(record, **_marks(row, places) | {"tags": "; ".join(row.tags)}, **heading)
            yield Progress("Writing the report", done, len(scope.rows))


def write_json(scope: Scope, groups: list[Group], path: Path) -> Work[None]:
    """Written item by item, so that memory does not grow with the records."""
    places, path_of = _places(groups), {row.id: row.path for row in scope.rows}
    head = _heading(scope) | scope.texts
    about = {
        "incomplete": scope.case.detail("incomplete") or None,
        "models": scope.used,
        "method": method_sentences(scope),
        "limits": LIMITS,
        "groups": [{"paths": [printable(path_of[id]) for id in one.ids], "identical": one.identical} for one in groups],
        "log": list(scope.case.log_entries()) if scope.whole_case and "log" in scope.options.sections else [],
    }
    with path.open("wb") as file:
        file.write(msgspec.json.encode(head | about).removesuffix(b"}") + b',"items":[')
        for done, (row, record) in enumerate(scope.records(), 1):
            kept = {"kept_regions": scope.kept_regions(row)}
            item = msgspec.to_builtins(record) | _marks(row, places) | kept
            file.write((b"\n" if done == 1 else b",\n") + msgspec.json.encode(item))
            yield Progress("Writing the report", done, len(scope.rows))
        file.write(b"\n]}\n")


def _heading(scope: Scope) -> dict[str, str]:
    return {
        "case_id": scope.case.detail("case_id"),
        "examiner": scope.case.detail("examiner"),
        "date": scope.date,
        "software": scope.software,
        "covers": scope.extent,
    }


def _places(groups: list[Group]) -> Places:
    return {id: (number, id == group.best) for number, group in enumerate(groups, 1) for id in group.ids}


def _marks(row: Row, places: Places) -> dict[str, Any]:
    group, best = places.get(row.id, (None, None))
    return {
        "review": row.review,
        "note": row.note,
        "integrity": row.integrity,
        "finding": row.finding,
        "finding_by": row.finding_by,
        "tags": row.tags,
        "source": row.source,
        "group": group,
        "best_copy": best,
    }
