"""A report's order, as blocks that HTML and PDF each lay out."""

from collections.abc import Sequence
from pathlib import Path

from ganscope.app.casework.groups.find import Group
from ganscope.app.reports import appendices, sheets
from ganscope.app.reports.blocks import Block, TableOfContents
from ganscope.app.reports.choice import Choice, Limits
from ganscope.app.reports.details import details
from ganscope.app.reports.drawing import draw_all
from ganscope.app.reports.exhibits import exhibits
from ganscope.app.reports.html import write_html
from ganscope.app.reports.method import method
from ganscope.app.reports.naming import clipped, joined
from ganscope.app.reports.pdf.pages import write_pdf
from ganscope.app.reports.scope import Scope
from ganscope.app.reports.summary import summary
from ganscope.engines.jobs.progress import Work


def compose(scope: Scope, groups: list[Group], limits: Limits) -> Work[list[Block]]:
    choice = Choice.of(scope, groups, limits)
    drawn = yield from draw_all(scope, choice)
    sections = {
        "sheet": sheets.contact_sheet(scope, choice, drawn),
        "groups": sheets.groups(scope, choice, drawn),
        "exhibits": exhibits(scope, choice, drawn),
        "details": details(scope, choice, drawn),
        "method": method(scope),
        "files": appendices.file_list(scope, choice),
        "log": appendices.log(scope, choice),
    }
    chosen = [block for name, blocks in sections.items() if name in scope.options.sections for block in blocks]
    return [*summary(scope, choice), TableOfContents(), *chosen, *appendices.signature(scope)]


def title_of_report(scope: Scope) -> str:
    """It is also each page's footer."""
    selection = not scope.whole_case and "a selection of the case"
    return joined(("GANscope report", clipped(scope.case.detail("case_id"), 50), selection), " · ")


def write_blocks(blocks: Sequence[Block], path: Path, suffix: str, title: str) -> None:
    write = write_pdf if suffix == ".pdf" else write_html
    write(blocks, path, title)
