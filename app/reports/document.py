"""A report's wording and order, as blocks of plain text that HTML and PDF each lay out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from ganscope.app import wording
from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import INTEGRITY, REVIEWS, Row, sorted_rows
from ganscope.app.file_facts import file_facts
from ganscope.app.reports.contents import Contents
from ganscope.app.reports.figures import item_figure
from ganscope.engines.files import printable
from ganscope.engines.jobs.parallel import default_jobs, map_in_processes
from ganscope.engines.jobs.progress import Work
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.models.store import list_models
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.registry import title_of
from ganscope.engines.settings import Settings, software_version

MOST_ILLUSTRATED = 500
_FIGURES_WORTH_A_PROCESS = 15
METHOD = [
    "Each file was read without being changed, and its SHA-256 identifies the bytes that were analysed.",
    "The spectrum engine scores tiles of the picture at its own resolution, with a small neural network that reads "
    "their fine noise and its spectrum. A generator enlarges its image in steps, which repeats the spectrum and leaves "
    "peaks at 1/4 and 3/4 (Zhang, Karaman and Chang, 2019).",
    "The landmark engine places 68 points on each face, aligns them to a standard face and scores their geometry with a "
    "support vector machine (Yang and others, 2019).",
    "The backbone engine scores a reduced copy of the picture from the features of DINOv2, a general vision network.",
    "The engines' evidence is weighed into a likelihood ratio: how much likelier it is from a generated picture than "
    "from a real photo. The score is the probability of generation if both were equally likely beforehand. Names, "
    "formats and metadata do not enter it, though a file that declares an AI origin is called likely generated.",
    "In the spectra, rings mark peaks where up-sampling puts them, and squares mark peaks on JPEG's grid. In the faces, "
    "diamonds mark points that lie unusually far from where real faces have them.",
]
LIMITS = [
    "No verdict says that a picture is a true photograph. Compression and resizing erase a generator's traces, and a "
    "newer generator may leave none that these models know.",
    "The score is not the probability that this file was generated, which also depends on everything else known about "
    "it. Where few files are generated, many of those flagged will be false alarms.",
    "Error rates were measured on public sets of still photos. Drawings, computer graphics, video and pictures that a "
    "phone or editor enhanced with a neural network may fare worse.",
    "A picture is judged as a whole: a small generated part of a real photo will usually be missed.",
    "Metadata can be forged or removed. Content Credentials were checked offline, without revocation lists.",
]


@dataclass
class Text:
    """`style` is title, heading, item, verdict, body or bullet."""

    kind: ClassVar = "text"
    style: str
    text: str


@dataclass
class Table:
    """Without a header, the first column labels its row. `widths` are shares of the page."""

    kind: ClassVar = "table"
    rows: Sequence[tuple[str, ...]]
    widths: tuple[float, ...] = (0.24, 0.76)
    header: tuple[str, ...] = ()


@dataclass
class Picture:
    kind: ClassVar = "picture"
    jpeg: bytes
    description: str


Block = Text | Table | Picture


def compose(contents: Contents) -> Work[list[Block]]:
    rows = sorted_rows(contents.rows, "outcome")
    # Where not all fit, the files that the analyst singled out come first.
    judged = sorted((row for row in rows if row.judged), key=lambda row: row.review not in ("confirmed", "to_check"))
    illustrated = [(row, contents.record(row)) for row in judged[:MOST_ILLUSTRATED]]
    processes = min(default_jobs(), len(illustrated) // _FIGURES_WORTH_A_PROCESS)
    drawing = partial(_figure, _face_reference(contents))
    figures = yield from map_in_processes("Drawing figures", drawing, illustrated, processes)
    items = {row.id: (record, figure) for (row, record), figure in zip(illustrated, figures, strict=True)}
    return list(_blocks(contents, rows, items))


def _blocks(contents: Contents, rows: list[Row], items: dict[int, tuple[Record, Block]]) -> Iterator[Block]:
    yield from _summary(contents)
    yield Text("heading", "Files")
    if sum(row.judged for row in rows) > len(items):
        yield Text(
            "body", f"The {MOST_ILLUSTRATED} files that were marked or are most suspicious have a section of their own."
        )
    listing = [(str(number), *_listed(row)) for number, row in enumerate(rows, 1)]
    # The second column fits the widest hash, since a search of the PDF misses one that is wrapped.
    yield Table(listing, (0.07, 0.65, 0.2, 0.08), ("No.", "File and SHA-256", "Verdict", "Score"))
    for heading, sentences in (("Method", METHOD), ("Limits", LIMITS)):
        yield Text("heading", heading)
        yield from (Text("bullet", sentence) for sentence in sentences)
    for number, row in enumerate(rows, 1):
        if row.id in items:
            yield from _item(number, row, *items[row.id])
    if contents.whole_case:
        yield Text("item", "Log")
        entries = [
            (entry.time.replace("T", " "), entry.examiner, f"{entry.action}\n{entry.detail}")
            for entry in contents.case.log_entries()
        ]
        yield Table(entries, (0.27, 0.15, 0.58), ("Time", "Examiner", "Action"))


def _summary(contents: Contents) -> Iterator[Block]:
    case, settings = contents.case, contents.settings
    yield Text("title", "Image generation report")
    yield Table(
        [
            ("Case ID", case.detail("case_id") or "Not given"),
            ("Examiner", case.detail("examiner") or "Not given"),
            ("Date", contents.date.replace("T", " ")),
            ("Software", f"GANscope {settings.software if settings else software_version()}"),
            *(
                (f"{model.kind.capitalize()} model", f"{model.name}\n{model.sha256}")
                for model in (settings.models if settings else ())
            ),
        ]
    )
    if settings and Settings.current(settings.engines).used != settings.models:
        yield Text(
            "body", "These results come from the models above, which are not the ones now in use on this machine."
        )
    yield Text("heading", "Summary")
    counts: Counter[str] = Counter(row.outcome for row in contents.rows)
    outcomes = [(name, wording.MEANINGS.get(name, "")) for name in wording.OUTCOMES if name in counts]
    lines = [(wording.outcome_label(name), f"{counts[name]:,}", meaning) for name, meaning in outcomes]
    yield Table(lines, (0.24, 0.1, 0.66), ("Verdict", "Files", "What it means"))


def _listed(row: Row) -> tuple[str, str, str]:
    remarks = (row.error, INTEGRITY.get(row.integrity), row.note and f"Note: {row.note}")
    verdict = (
        wording.outcome_label(row.outcome),
        "Declared in its metadata" * row.rests_on_declaration,
        row.review and REVIEWS[row.review],
    )
    return (
        "\n".join(filter(None, (printable(row.path), row.sha256, *remarks))),
        "\n".join(filter(None, verdict)),
        wording.score_text(row.score),
    )


def _figure(reference: FaceReference | None, item: tuple[Row, Record]) -> Block:
    row, record = item
    try:
        jpeg = item_figure(load_preview(row, record.shown_seconds), record, reference)
    except Problem as problem:
        return Text("body", f"No figures: {problem}")
    return Picture(jpeg, "The picture, its spectrum and its face or frame scores")


def _item(number: int, row: Row, record: Record, figure: Block) -> Iterator[Block]:
    yield Text("item", f"{number}. {row.name}")
    yield Text("verdict", wording.outcome_label(row.outcome))
    yield Text("body", wording.MEANINGS[row.outcome])
    yield figure
    yield from (Text("bullet", reason) for reason in record.reasons)
    scores = [
        f"{title_of(result.engine)}: {wording.score_text(result.score) or 'did not judge'}" for result in record.engines
    ]
    facts = {
        "Score": record.score is not None
        and f"{wording.score_text(record.score)}; likely generated from {wording.score_text(record.threshold)}",
        "Likelihood ratio": record.likelihood_ratio
        and f"{record.likelihood_ratio:,g}. {wording.likelihood_text(record.likelihood_ratio)}",
        "Engines": "; ".join(scores),
        "Error rates": wording.error_rate_text(record),
        "Review": REVIEWS[row.review],
        "Note": row.note,
        "Device": record.device,
    }
    yield Table([*((name, str(value)) for name, value in facts.items() if value), *file_facts(record)])


def _face_reference(contents: Contents) -> FaceReference | None:
    """From the landmark model that was used, or from the shipped one if that is gone."""
    used = {model.sha256 for model in contents.settings.models} if contents.settings else set()
    models = [model for model in list_models()[0] if model.card.kind == "landmarks"]
    return next((FaceReference.of(model) for model in sorted(models, key=lambda model: model.sha256 not in used)), None)
