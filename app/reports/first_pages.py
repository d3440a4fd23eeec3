"""A quick look at a report before it is written: the real PDF, with a few files in each section."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from ganscope.app.casework.case import Case
from ganscope.app.casework.groups.find import find_groups
from ganscope.app.reports.blocks import Text
from ganscope.app.reports.choice import Limits
from ganscope.app.reports.document import compose, title_of_report, write_blocks
from ganscope.app.reports.options import ReportOptions
from ganscope.app.reports.scope import Scope
from ganscope.engines.jobs.progress import Progress, Work

_FEW = Limits(exhibits=3, long_exhibits=1, thumbnails=16, pictured_groups=3, log_entries=6, maps=False, lines=12)
_MOST_GROUPED = 300
_PIXELS_A_POINT = 1.35
_MOST_PAGES = 12


def first_pages(case_path: Path, options: ReportOptions) -> Work[list[bytes]]:
    """A PNG of each page."""
    with Case(case_path) as case:
        scope = Scope.of(case, options)
        rows = scope.ranked[:_MOST_GROUPED] if "groups" in options.sections else []
        groups = yield from find_groups(case, rows, scope.key)
        blocks = yield from compose(scope, groups, _FEW)
        title = title_of_report(scope)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "report.pdf"
        write_blocks([Text("caution", "Preview: each section shows only a few files."), *blocks], path, ".pdf", title)
        document = pypdfium2.PdfDocument(path.read_bytes())
    with document:
        pages, count = [], min(len(document), _MOST_PAGES)
        for number in range(count):
            buffer = io.BytesIO()
            document[number].render(_PIXELS_A_POINT).to_pil().save(buffer, "PNG", compress_level=1)
            pages.append(buffer.getvalue())
            yield Progress("Drawing pages", len(pages), count)
    return pages
