"""A closer look at some exhibits' files: the embedded thumbnail, the map, the error-level and noise views, and every tag."""

from collections.abc import Iterator
from itertools import groupby

from ganscope.app.reports import maps
from ganscope.app.reports.blocks import Block, Gallery, Panel, Section, Table, Text
from ganscope.app.reports.choice import Choice
from ganscope.app.reports.drawing import Drawn
from ganscope.app.reports.naming import clipped, exhibit_title, joined
from ganscope.app.reports.options import SECTIONS
from ganscope.app.reports.scope import Scope
from ganscope.app.wording import counted
from ganscope.engines.media.history.views import VIEWS

_HEIGHT = 0.3
_MOST_TAGS = 600
_MOST_TAG_LETTERS = 400


def details(scope: Scope, choice: Choice, drawn: dict[int, Drawn]) -> Iterator[Block]:
    rows = [row for row in choice.detailed if not drawn[row.id].problem]
    if not rows:
        return
    yield Section(SECTIONS["details"], room=0.45)
    extent = f"For {len(rows):,} of {counted(len(choice.exhibit_numbers), 'exhibit')}."
    yield Text("body", f"{extent} None of this enters a score.")
    if choice.mapped:
        yield Text("bullet", maps.LEGEND)
    yield from (Text("bullet", f"{view.title}. {view.caution}") for view in VIEWS.values())
    for row in rows:
        own = drawn[row.id]
        yield Section(exhibit_title(choice.exhibit_numbers[row.id], scope.numbers[row.id], row), minor=True, room=0.28)
        yield Gallery([Panel([view], view.description) for view in own.views], len(own.views), _HEIGHT)
        yield Table(list(_tag_groups(own.tags[:_MOST_TAGS])), (0.14, 0.86))
        if len(own.tags) > _MOST_TAGS:
            yield Text("caption", f"The window's File view gives the other {len(own.tags) - _MOST_TAGS:,} tags.")


def _tag_groups(tags: list[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    """As running text, since a camera writes hundreds."""
    for group, members in groupby(sorted(tags, key=lambda tag: tag[0]), key=lambda tag: tag[0]):
        yield group, joined((clipped(f"{name}: {value}", _MOST_TAG_LETTERS) for _, name, value in members), " · ")
