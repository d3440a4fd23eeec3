"""Writing a report in the format that its file name asks for."""

import base64
import os
from pathlib import Path

import jinja2

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import check, examine, file_signature
from ganscope.app.reports.contents import Contents
from ganscope.app.reports.document import LIMITS, METHOD, Block, compose
from ganscope.app.reports.pdf import write_pdf
from ganscope.app.reports.tables import write_csv, write_json
from ganscope.engines.files import printable, replacing
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.problems import Problem
from ganscope.resources import RESOURCES

SUFFIXES = (".html", ".pdf", ".csv", ".json")


def write_report(case_path: Path, out: Path, key: str | None = None, ids: list[int] | None = None) -> Work[str]:
    suffix = out.suffix.lower()
    if suffix not in SUFFIXES:
        raise Problem(f"A report's name ends in one of {', '.join(SUFFIXES)}.")
    with Case(case_path) as case:
        case.refuse_evidence(out)
        contents = Contents.of(case, key, ids)
        writable = os.access(case.path, os.W_OK) and os.access(case.path.parent, os.W_OK)
        for done, row in enumerate(contents.rows, 1):
            row.integrity = check(case, row) if writable else examine(row, file_signature(row.path))
            yield Progress("Checking the files", done, len(contents.rows))
        with replacing(out) as partial:
            if suffix in (".csv", ".json"):
                # Excel reads a CSV as UTF-8 only after a byte order mark.
                with partial.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as file:
                    yield from (
                        write_csv(contents, file) if suffix == ".csv" else write_json(contents, file, METHOD, LIMITS)
                    )
            else:
                yield from _write_document(contents, partial, suffix)
        if writable:
            case.log("Wrote a report", f"{printable(out)} (SHA-256 {hash_file(out)})")
    return f"The report is in {printable(out)}."


def _write_document(contents: Contents, path: Path, suffix: str) -> Work[None]:
    blocks = yield from compose(contents)
    yield Progress("Laying out pages", 0, 0)
    write_blocks(blocks, path, suffix, f"GANscope report {contents.case.detail('case_id')}".strip())


def write_blocks(blocks: list[Block], path: Path, suffix: str, title: str) -> None:
    if suffix == ".pdf":
        write_pdf(blocks, path, title)
    else:
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(RESOURCES), autoescape=True, trim_blocks=True)
        page = templates.get_template("report.html").stream(
            title=title, blocks=blocks, base64=lambda data: base64.b64encode(data).decode()
        )
        page.dump(str(path), "utf-8")
