"""The pages of small pictures: the contact sheet and the groups."""

from collections.abc import Iterator

from ganscope.app import wording
from ganscope.app.casework.rows import Row
from ganscope.app.reports.blocks import Block, Gallery, Panel, Section, Table, Text
from ganscope.app.reports.choice import GROUP_WIDTH, Choice, pictured
from ganscope.app.reports.drawing import Drawn
from ganscope.app.reports.naming import clipped, colour_of, joined
from ganscope.app.reports.options import SECTIONS
from ganscope.app.reports.scope import Scope

_HEIGHT = 0.112
_NAME_LETTERS = 14
_MOST_NUMBERS = 200


def contact_sheet(scope: Scope, choice: Choice, drawn: dict[int, Drawn]) -> Iterator[Block]:
    if not choice.sheet:
        return
    yield Section(SECTIONS["sheet"])
    total = len(pictured(scope))
    extent = "Every judged picture" if total == len(choice.sheet) else f"{len(choice.sheet):,} of {total:,} pictures"
    key = ", ".join(map(wording.outcome_label, wording.MEANINGS))
    yield Text("caption", f"{extent}, the most suspicious first, with its file number and verdict: {key}.")
    yield Gallery([_thumbnail(scope, row, drawn) for row in choice.sheet], GROUP_WIDTH, _HEIGHT)


def groups(scope: Scope, choice: Choice, drawn: dict[int, Drawn]) -> Iterator[Block]:
    yield Section(SECTIONS["groups"])
    if not choice.groups:
        yield Text("body", "No two of the files were found to show the same picture.")
        return
    yield Text(
        "body",
        "The files of a group show the same picture, though they may have been resized, cropped, mirrored, made grey or "
        "compressed again. They are not independent evidence. The best copy comes first: it keeps the most detail, so "
        "its verdict weighs most, but it need not be the oldest.",
    )
    rows = {row.id: row for row in scope.rows}
    most = choice.limits.pictured_groups
    # Small groups share a line, with a gap between them.
    line: list[Panel | None] = []
    for number, group in enumerate(choice.groups[:most], 1):
        panels = [
            _thumbnail(scope, rows[id], drawn, _role(number, id == group.best, group.identical))
            for id in group.ids[:GROUP_WIDTH]
        ]
        if line and len(line) + 1 + len(panels) > GROUP_WIDTH:
            yield Gallery(line, GROUP_WIDTH, _HEIGHT)
            line = []
        line = [*line, None, *panels] if line else [*panels]
    yield Gallery(line, GROUP_WIDTH, _HEIGHT)
    unpictured = [
        (str(number), group.description, _file_numbers(scope, group.ids))
        for number, group in enumerate(choice.groups, 1)
        if number > most or len(group.ids) > GROUP_WIDTH
    ]
    if unpictured:
        yield Text("heading", "Groups that are not pictured in full")
        yield Table(unpictured[: choice.limits.lines], (0.08, 0.34, 0.58), ("Group", "Holds", "File numbers"))


def _role(group: int, best: bool, identical: bool) -> str:
    return f"Group {group}\n{'Identical' if identical else 'Best copy' if best else 'Copy'}"


def _file_numbers(scope: Scope, ids: tuple[int, ...]) -> str:
    more = len(ids) > _MOST_NUMBERS and f"and {wording.counted(len(ids) - _MOST_NUMBERS, 'other')}"
    return joined([*(scope.numbers[id] for id in ids[:_MOST_NUMBERS]), more], ", ")


def _thumbnail(scope: Scope, row: Row, drawn: dict[int, Drawn], role: str = "") -> Panel:
    picture = drawn[row.id].thumbnail
    title = f"{wording.OUTCOMES[row.outcome][0]} File {scope.numbers[row.id]}"
    caption = joined((clipped(row.name, _NAME_LETTERS), role), "\n")
    return Panel([picture] if picture else [], title, caption, colour_of(row.outcome))
