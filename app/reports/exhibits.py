"""The exhibits: a page for each of the first, and a panel for each of the rest."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from ganscope.app import wording
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.app.file_facts import file_facts, history, signing_chain
from ganscope.app.reports.blocks import NEW_PAGE, Banner, Block, Gallery, Panel, Section, Table, Text
from ganscope.app.reports.choice import Choice
from ganscope.app.reports.drawing import Drawn
from ganscope.app.reports.figures import legend
from ganscope.app.reports.naming import clipped, colour_of, exhibit_title, joined, verdict_of
from ganscope.app.reports.options import SECTIONS
from ganscope.app.reports.outlines import Outline, outlines_of
from ganscope.app.reports.scope import Scope
from ganscope.engines.record import Record
from ganscope.engines.registry import title_of

# As shares of the page's width. The room is what the heading, the verdict and the figure leave of a page.
_LONG_HEIGHT, _LEAST_LONG_HEIGHT, _SHORT_HEIGHT, _ROOM, _LINE_HEIGHT = 0.49, 0.3, 0.175, 0.97, 0.02
_LINE_LETTERS = 92
_BRIEF_LETTERS = 30
_MOST_FACT_LETTERS = 600
_MOST_PARTS = 12
_HEADING_HEIGHT = 0.09


def exhibits(scope: Scope, choice: Choice, drawn: dict[int, Drawn]) -> Iterator[Block]:
    if not choice.exhibit_numbers:
        yield Section(SECTIONS["exhibits"], room=0.1)
        yield Text("body", "No picture was marked by the examiner or called likely generated.")
        return
    yield Section(SECTIONS["exhibits"], room=NEW_PAGE)
    left_out = choice.deserving - len(choice.exhibit_numbers)
    order = "Files that the examiner marked come first, then the most suspicious."
    yield Text(
        "caption", joined((order, left_out and f"No room was left for {wording.counted(left_out, 'more file')}."), " ")
    )
    for row in choice.long_exhibits:
        yield from _long(scope, choice, row, drawn[row.id])
    if short := choice.short_exhibits:
        numbers = dict.fromkeys(choice.exhibit_numbers[row.id] for row in (short[0], short[-1]))
        yield Section(
            f"In brief: exhibit{'s' if len(numbers) > 1 else ''} {joined(numbers, ' to ')}", minor=True, room=NEW_PAGE
        )
        yield Text("caption", "Each picture is shown unmarked, and then with GANscope's marks.")
        yield Gallery([_short(scope, choice, row, drawn[row.id]) for row in short], 2, _SHORT_HEIGHT)


def _short(scope: Scope, choice: Choice, row: Row, drawn: Drawn) -> Panel:
    title = exhibit_title(choice.exhibit_numbers[row.id], scope.numbers[row.id], row, 34)
    accused = [one.label for one in outlines_of(scope.record(row), []) if one.region.verdict == "likely_generated"]
    finding = row.finding and f"Examiner: {row.finding_text}"
    about = (
        clipped(joined((verdict_of(row), finding, *accused), " · "), 120),
        clipped(joined((drawn.problem, row.note), " "), 120),
    )
    return Panel(drawn.pair, title, joined(about, "\n"), colour_of(row.outcome))


def _long(scope: Scope, choice: Choice, row: Row, drawn: Drawn) -> Iterator[Block]:
    record = scope.record(row)
    findings = [*_examiner(row), *_evidence(record), *_weight(record)]
    facts = _about_the_file(scope, choice, row, record)
    brief = [fact for fact in facts if len(fact[1]) <= _BRIEF_LETTERS]
    lengthy = [fact for fact in facts if len(fact[1]) > _BRIEF_LETTERS]
    # Brief facts stand two to a line.
    paired = [(*left, *right) for left, right in zip_longest(brief[::2], brief[1::2], fillvalue=("", ""))]
    parts = _parts(outlines_of(record, scope.kept_regions(row)))
    number = choice.exhibit_numbers[row.id]
    # The first shares its page with the section's heading.
    room, page_room = (_ROOM - _HEADING_HEIGHT, 0) if number == 1 else (_ROOM, NEW_PAGE)
    yield Section(exhibit_title(number, scope.numbers[row.id], row), minor=True, room=page_room)
    headline = record.headline or wording.MEANINGS[row.outcome]
    yield Banner(wording.outcome_label(row.outcome), headline, colour_of(row.outcome))
    if drawn.problem:
        yield Text("body", f"No figures: {drawn.problem}")
    if drawn.pair:
        panels = [Panel([picture], picture.description) for picture in drawn.pair]
        yield Gallery(panels, 2, _height_above([*findings, *lengthy, *paired, *parts, *parts[:1]], room))
    yield Table(findings)
    if parts:
        yield Table(parts, (0.27, 0.45, 0.2, 0.08), ("Part", "Where", "Verdict", "Score"))
    if drawn.figure:
        yield drawn.figure
        yield Text("caption", legend(record))
    yield Table(lengthy)
    yield Table(paired, (0.22, 0.28, 0.22, 0.28))


def _height_above(rows: list[tuple[str, ...]], room: float) -> float:
    """The pictures give way to a long text, so that the exhibit keeps to its page."""
    lines = sum(0.4 + sum(len(line) // _LINE_LETTERS + 1 for line in row[1].split("\n")) for row in rows)
    return min(_LONG_HEIGHT, max(_LEAST_LONG_HEIGHT, room - _LINE_HEIGHT * lines))


def _examiner(row: Row) -> list[tuple[str, str]]:
    by = row.finding_by and f"({row.finding_by})"
    return _filled({"Examiner's finding": row.finding and joined((row.finding_text, by), " "), "Note": row.note})


def _evidence(record: Record) -> list[tuple[str, str]]:
    # Records from before reasons had directions hold only the sentences.
    if not record.headline:
        return _filled({"Reasons": joined(record.reasons, "\n")})
    return _filled(
        {
            heading: joined((reason.text for reason in record.evidence if reason.direction == direction), "\n")
            for direction, heading in wording.DIRECTIONS.items()
        }
    )


def _weight(record: Record) -> list[tuple[str, str]]:
    engines = (
        f"{title_of(one.engine)} {wording.score_text(one.score)}" for one in record.engines if one.score is not None
    )
    threshold = record.threshold is not None and f"likely generated from {wording.score_text(record.threshold)}"
    score = joined((wording.score_text(record.score), threshold), "; ")
    return _filled(
        {
            "Score": record.score is not None and joined((score, joined(engines, ", ")), ". By engine: "),
            "Likelihood ratio": wording.odds_text(record),
            "Error rates": wording.error_rate_text(record),
        }
    )


def _parts(parts: list[Outline]) -> list[tuple[str, ...]]:
    worst_first = sorted(parts, key=lambda part: (not part.drawn_by, -(part.region.score or 0)))
    rows: list[tuple[str, ...]] = [
        (
            part.label,
            joined((part.place, part.drawn_by and f"drawn by {part.drawn_by}"), "; "),
            wording.outcome_label(part.region.verdict) if part.region.verdict else "Not judged",
            wording.score_text(part.region.score),
        )
        for part in worst_first[:_MOST_PARTS]
    ]
    if len(parts) > len(rows):
        rows.append((wording.counted(len(parts) - len(rows), "more part"), "None of them scores higher.", "", ""))
    return rows


def _about_the_file(scope: Scope, choice: Choice, row: Row, record: Record) -> list[tuple[str, str]]:
    group = choice.group_numbers.get(row.id)
    best = group and choice.groups[group - 1].best
    facts = {
        "State": INTEGRITY.get(row.integrity),
        "Inside": record.parent and f"{clipped(record.parent.path, _MOST_FACT_LETTERS)}\n{record.parent.sha256}",
        "Holds": record.items and f"{wording.counted(record.items, 'item')}, listed under it",
        "Source": row.source,
        "Tags": ", ".join(row.tags),
        "Copies": best
        and f"Group {group}, whose best copy is {'this one' if best == row.id else f'file {scope.numbers[best]}'}",
        "History": joined(history(record), "\n"),
        "Signing chain": joined((f"{title}: {detail}" for title, detail in signing_chain(record)), "\n"),
        "Analysed on": record.device,
    }
    # A file can fill its metadata with pages of text.
    return [*((name, clipped(value, _MOST_FACT_LETTERS)) for name, value in file_facts(record)), *_filled(facts)]


def _filled(facts: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, str(value)) for name, value in facts.items() if value]
