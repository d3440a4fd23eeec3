"""Writing a report in the format that its file name asks for."""

from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.casework.groups.find import find_groups
from ganscope.app.casework.integrity import check_all
from ganscope.app.reports.choice import Limits
from ganscope.app.reports.data import write_csv, write_json
from ganscope.app.reports.document import compose, title_of_report, write_blocks
from ganscope.app.reports.options import SUFFIXES, ReportOptions
from ganscope.app.reports.scope import Scope
from ganscope.engines.files import displayable, printable
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.outputs import writing_output
from ganscope.engines.problems import Problem

_DEFAULTS = ReportOptions()


def write_report(case_path: Path, out: Path, options: ReportOptions = _DEFAULTS) -> Work[str]:
    suffix = out.suffix.lower()
    if suffix not in SUFFIXES:
        raise Problem(f"A report's name ends in one of {', '.join(SUFFIXES)}.")
    with Case(case_path) as case:
        with writing_output(out, "report", case.protected_paths()) as partial:
            scope = Scope.of(case, options)
            if case.writable and options.texts:
                case.set_details(**options.texts)
            yield from check_all(case, scope.rows)
            yield from _write(scope, partial, suffix)
        if case.writable:
            case.log("Wrote a report", f"{printable(out.absolute())} (SHA-256 {hash_file(out)}). {scope.extent}.")
    unlogged = "" if case.writable else " The case is read-only, so its log does not record this."
    return f"The report is in {displayable(out)}.{unlogged}"


def _write(scope: Scope, path: Path, suffix: str) -> Work[None]:
    groups = (yield from find_groups(scope.case, scope.rows, scope.key)) if "groups" in scope.options.sections else []
    if suffix == ".csv":
        yield from write_csv(scope, groups, path)
    elif suffix == ".json":
        yield from write_json(scope, groups, path)
    else:
        blocks = yield from compose(scope, groups, Limits())
        yield Progress("Laying out pages", 0, 0)
        write_blocks(blocks, path, suffix, title_of_report(scope))
