"""The verdict: one sentence, the evidence for and against, what was not examined, and how often it errs."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QSizePolicy

from ganscope.app import wording
from ganscope.app.gui.kit import text
from ganscope.app.gui.kit.layout import column, row, scrolling, styled
from ganscope.app.gui.views.layers import NamedRegion
from ganscope.app.gui.views.score_scale import ScoreScale
from ganscope.engines.record import Record
from ganscope.engines.regions.worst import worst_region
from ganscope.engines.registry import title_of

_BULLETS = {"for": "+", "against": "−", "weakens": "~", "not_examined": "○"}
_SIDES = 12


class VerdictCard(QFrame):
    """Only the evidence scrolls. The verdict and its error rates always stay in view."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "panel")
        self.title = text.label(bold=True, scale=1.35)
        self.score, self.scale = text.hint(wrap=False), ScoreScale()
        self.caution, self.headline = styled(text.label(), "caution"), text.label()
        self.evidence, self.rates = text.markup_label(), text.markup_label(scale=0.88)
        self.offers = row(None, gap=6)
        self.sheet = QFrame()
        column(self.evidence, None, parent=self.sheet).setContentsMargins(_SIDES, 4, _SIDES, 0)
        scroll = scrolling(self.sheet, "Evidence")
        scroll.setMinimumHeight(24)
        scroll.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        top = column(
            row(self.title, self.score, self.scale, grow=self.title), self.caution, self.headline, self.offers, gap=3
        )
        top.setContentsMargins(_SIDES, 6, _SIDES, 0)
        self.rates.setContentsMargins(_SIDES, 2, _SIDES, 4)
        column(top, scroll, styled(self.rates, "bottom-bar"), parent=self, grow=scroll, gap=2)

    def show_message(self, outcome: str | None, message: str, cautions: Sequence[str] = (), part: str = "") -> None:
        """For what has no record to show."""
        self._lead(outcome, message, cautions, part)
        self._show_score(None, Record(path=""))
        self.evidence.clear()

    def show_record(self, record: Record, cautions: Sequence[str] = (), part: str = "") -> None:
        self._lead(record.verdict, record.headline or wording.MEANINGS[record.verdict or ""], cautions, part)
        self._show_score(record.score, record)
        self.evidence.setText(_evidence(record) + _weight(record))

    def show_region(
        self, named: NamedRegion, among: list[NamedRegion], record: Record, cautions: Sequence[str]
    ) -> None:
        """A record holds the reasons of its worst part alone, and the rates of the file's verdict."""
        region = named.region
        verdict = region.verdict or "inconclusive"
        stands_out = region.kind == "area" and region.score is None and not named.kept
        meaning = wording.FOREIGN_AREA if stands_out else wording.MEANINGS[verdict].replace("The picture", "This part")
        whole = f"The file as a whole: {wording.OUTCOMES[record.verdict or 'waiting'][1].lower()}."
        self._lead(verdict, f"{meaning} {whole}", cautions, named.name)
        self._show_score(region.score, record)
        # The more parts a file has, the more each needs, so the file's scale does not fit a part's score.
        self.scale.hide()
        parts = [
            (
                one.name.capitalize(),
                wording.outcome_label(one.region.verdict or "inconclusive"),
                wording.score_text(one.region.score),
            )
            for one in among
        ]
        is_worst = region is worst_region(record)
        listing = text.table(("Part", "Verdict", "Score"), parts, padding=1) if len(parts) > 1 else ""
        self.evidence.setText(listing + (_evidence(record) if is_worst else ""))

    def _lead(self, outcome: str | None, message: str, cautions: Sequence[str], part: str) -> None:
        title = wording.outcome_label(outcome) if outcome else ""
        self.title.setText(": ".join(filter(None, (title, part))))
        self.title.setProperty("outcome", outcome)
        self.style().polish(self.title)
        self.headline.setText(message)
        self.caution.setText(" ".join(cautions))
        self.caution.setVisible(bool(cautions))

    def _show_score(self, score: float | None, record: Record) -> None:
        self.score.setText("" if score is None else f"Score {wording.score_text(score)}")
        self.scale.show_score(record)
        self.rates.setText(_rates(record))
        self.rates.setVisible(record.score is not None)
        self.rates.setToolTip(text.paragraph(_rates_caption(record)))


def _evidence(record: Record) -> str:
    if not record.evidence:
        # Earlier releases stored their reasons without a direction.
        reasons = [reason for reason in record.reasons if reason != record.headline]
        return text.heading("Reasons") + text.bullets(reasons) if reasons else ""
    parts = []
    for direction, title in wording.DIRECTIONS.items():
        if reasons := [reason.text for reason in record.evidence if reason.direction == direction]:
            parts += [text.heading(title), text.bullets(reasons, _BULLETS[direction])]
    return "".join(parts)


def _weight(record: Record) -> str:
    scores = [
        f"{title_of(result.engine)} {wording.score_text(result.score)}"
        for result in record.engines
        if result.score is not None
    ]
    lines = [
        wording.odds_text(record),
        f"Each by itself: {', '.join(scores)}." if scores else "",
        _rates_caption(record),
    ]
    paragraphs = "".join(text.paragraph(line) for line in lines if line)
    return text.heading("Weight of the evidence") + paragraphs if paragraphs else ""


def _rates(record: Record) -> str:
    if record.error_rates:
        (_, *header), rows = wording.rates_table(record.error_rates)
        return text.table(("Error rates", *header), rows, padding=1)
    return text.paragraph(wording.error_rate_text(record))


def _rates_caption(record: Record) -> str:
    rates, quality = record.error_rates, record.quality
    return f"Error rates: {wording.rates_caption(rates, quality.regime)}" if rates and quality else ""
