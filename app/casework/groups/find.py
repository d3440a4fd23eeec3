"""A case's groups of copies, and the files that are most like one of its files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec import Struct

from ganscope.app.casework.case import Case
from ganscope.app.casework.groups.link import link_copies
from ganscope.app.casework.groups.resemblance import most_like
from ganscope.app.casework.groups.stack import Stack
from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.jobs.parallel import default_jobs, map_in_threads
from ganscope.engines.jobs.progress import Work
from ganscope.engines.likeness import Likeness, likeness_of, read_likeness
from ganscope.engines.media.picture import Picture
from ganscope.engines.problems import Problem

# What a pixel is worth as evidence after each kind of compression. These only rank copies; no score depends on them.
_WORTH = {"none": 1.0, "jpeg": 0.6, "heavy": 0.3}
_WORTH_IN_GREY = 0.4


class Group(Struct, frozen=True):
    """Row ids, with the best copy first. `identical` says that all of them hold the same bytes."""

    ids: tuple[int, ...]
    identical: bool

    @property
    def best(self) -> int:
        return self.ids[0]

    @property
    def description(self) -> str:
        count = f"{len(self.ids):,}"
        return f"{count} identical files" if self.identical else f"{count} copies of one picture, the best first"


def find_groups(case: Case, rows: list[Row], key: str | None = None) -> Work[list[Group]]:
    """The groups of two or more among the judged rows, largest first."""
    key = key or case.detail("settings")
    twins = _by_content(rows)
    contents, stack = yield from _likenesses(case, twins, key)
    leaders = yield from link_copies(stack)
    leader_of = {content: contents[leader] for content, leader in zip(contents, leaders, strict=True)}
    grey = {contents[place] for place in np.flatnonzero(~stack.coloured)}
    sets = defaultdict(list)
    for content, same in twins.items():
        sets[leader_of.get(content, content)].append(same)
    groups = []
    for copies in sets.values():
        if len(copies) > 1:
            copies.sort(key=lambda same: _evidence_in(case, same[0], key, same[0].sha256 in grey), reverse=True)
        members = [row for same in copies for row in same]
        if len(members) > 1 and not _frames_of_one_file(members):
            groups.append(Group(tuple(row.id for row in members), identical=len(copies) == 1))
    return sorted(groups, key=lambda group: (-len(group.ids), min(group.ids)))


def more_like(case: Case, rows: list[Row], row: Row, count: int = 50) -> Work[list[int]]:
    """The ids of the row's copies, then of the pictures nearest to it in layout and colour."""
    twins = _by_content([row, *(other for other in rows if other.id != row.id)])
    if row.sha256 not in twins:
        return []
    contents, stack = yield from _likenesses(case, twins, case.detail("settings"))
    nearest = most_like(stack, contents.index(row.sha256), count) if row.sha256 in contents else []
    ranked = [row.sha256, *(contents[place] for place in nearest)]
    return [other.id for content in ranked for other in twins[content] if other.id != row.id][:count]


def _by_content(rows: list[Row]) -> dict[str, list[Row]]:
    twins = defaultdict(list)
    for row in rows:
        if row.judged and row.sha256:
            twins[row.sha256].append(row)
    return dict(twins)


def _likenesses(case: Case, twins: dict[str, list[Row]], key: str) -> Work[tuple[list[str], Stack]]:
    """The hashes that have a likeness, and those likenesses. Ones that the case lacks are made from the files."""
    content_of = {row.id: content for content, same in twins.items() for row in same}
    found: dict[str, None] = {}

    def unseen(signatures: Iterator[tuple[int, str]]) -> Iterator[Likeness]:
        for id, signature in signatures:
            content = content_of.get(id)
            if content and content not in found and (likeness := read_likeness(signature)):
                found[content] = None
                yield likeness

    stack = Stack.of(unseen(case.likenesses()))
    if lacking := [same for content, same in twins.items() if content not in found and same[0].width]:
        seconds = {same[0].id: _shown_seconds(case, same[0], key) for same in lacking if same[0].video}
        made = yield from map_in_threads("Reading pictures", partial(_from_file, seconds), lacking, default_jobs())
        signatures = {row.id: one for same, one in zip(lacking, made, strict=True) if one for row in same}
        if signatures and case.writable:
            case.set_likenesses(signatures)
        stack = stack.followed_by(Stack.of(unseen(iter(signatures.items()))))
    return list(found), stack


def _shown_seconds(case: Case, row: Row, key: str) -> float | None:
    record = case.record(row.id, key)
    return record.shown_seconds if record else None


def _from_file(seconds: dict[int, float | None], twins: list[Row]) -> str | None:
    for row in twins:
        try:
            return likeness_of(Picture(load_preview(row, seconds.get(twins[0].id)).image))
        except Problem:
            continue
    return None


def _evidence_in(case: Case, row: Row, key: str, grey: bool) -> tuple[float, int]:
    """Traces fade as a picture is shrunk, cropped, compressed or drained of colour."""
    record = case.record(row.id, key)
    worth = _WORTH[record.quality.compression] if record and record.quality else min(_WORTH.values())
    if grey:
        worth *= _WORTH_IN_GREY
    jpeg_quality = record.provenance.jpeg_quality if record else None
    return (row.width or 0) * (row.height or 0) * worth, jpeg_quality or 101


def _frames_of_one_file(members: list[Row]) -> bool:
    """An animation resembles its own frames, which tells nobody anything."""
    first = min(members, key=lambda row: len(row.path))
    return all(row is first or row.parent == first.id for row in members)
