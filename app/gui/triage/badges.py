"""The small signs on a tile. Each has words too, for its tooltip and for a screen reader."""

from typing import NamedTuple

from ganscope.app.casework.rows import Row
from ganscope.app.gui.triage.arrangement import Copies
from ganscope.app.wording import counted

FINDING_ICONS = {"generated": "robot", "not_generated": "robot-off-outline", "undecided": "help-box"}
_ALARM, _ANALYST, _NEUTRAL = "#b3261e", "#1f66c1", "#30343a"


class Badge(NamedTuple):
    icon: str
    meaning: str
    colour: str = _NEUTRAL
    text: str = ""


def file_badges(row: Row, copies: Copies) -> list[Badge]:
    badges = []
    if row.declared:
        badges.append(Badge("file-certificate", "Declares an AI origin", _ALARM, "AI"))
    if row.tampered:
        badges.append(Badge("shield-alert", "Its Content Credentials were tampered with", _ALARM))
    if others := copies.count(row):
        badges.append(Badge("content-copy", f"The same picture as {counted(others, 'other')}", text=str(others + 1)))
    if copies.is_best(row):
        badges.append(Badge("star", "The best copy, which holds the most evidence"))
    if row.video:
        badges.append(Badge("play", "A video"))
    return badges


def analyst_badges(row: Row) -> list[Badge]:
    badges = []
    if row.finding:
        badges.append(Badge(FINDING_ICONS.get(row.finding, "flag"), f"Finding: {row.finding_text}", _ANALYST))
    if row.tags:
        badges.append(Badge("tag", f"Tags: {', '.join(row.tags)}", _ANALYST))
    if row.note:
        badges.append(Badge("note-text", f"Note: {row.note}", _ANALYST))
    return badges
