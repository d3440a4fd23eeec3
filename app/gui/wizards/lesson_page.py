"""What a taught head gains and what it costs, shown before the analyst decides whether to save it."""

from collections.abc import Callable

from ganscope.app import wording
from ganscope.app.gui.kit import text
from ganscope.app.gui.kit.layout import column
from ganscope.app.gui.wizards.saving_page import SavingPage
from ganscope.trainers.backbone.lessons import Change, Taught
from ganscope.trainers.guided import keep

_ALIKE = "It was measured on pictures like those that you gave. On pictures from elsewhere, expect less."


class LessonPage(SavingPage):
    def __init__(self, models_changed: Callable[[], None]) -> None:
        super().__init__("Each picture was judged by a head that was fitted without it. Nothing is saved yet.")
        self._models_changed = models_changed
        self._unsaved: Taught | None = None
        self.summary, self.figures, self.caution = text.label(bold=True, scale=1.2), text.markup_label(), text.label()
        intervals = text.hint("Brackets give 95% intervals.")
        column(self.summary, self.figures, intervals, self.caution, None, self.naming, parent=self, gap=12)

    def show_result(self, taught: Taught) -> None:
        self._unsaved = taught
        fakes = "simulated fakes" if taught.simulated else "examples"
        aurocs = (f"{area:.3f}" if area else "not measured" for area in (taught.auroc_before, taught.auroc_after))
        rows = [
            (f"{fakes.capitalize()} accused", *_shares(taught.detections)),
            ("False alarms on real photos", *_shares(taught.false_alarms)),
            ("AUROC", *aurocs),
        ]
        self.figures.setText(text.table(("", "The models in use", "With what was taught"), rows, padding=6))
        gained, lost = (change.after - change.before for change in (taught.detections, taught.false_alarms))
        gain = f"It catches {gained:,} more of the {fakes}" if gained > 0 else f"It catches no more of the {fakes}"
        cost = f"accuses {wording.counted(lost, 'more real photo')}" if lost > 0 else "accuses no more real photos"
        self.summary.setText(f"{gain}, and {cost}.")
        self.caution.setText(wording.SIMULATED_CAUTION if taught.simulated else _ALIKE)
        self.name.setText(taught.model.card.name)
        # A false accusation is the worse fault, so a head that brings one is used only if the analyst says so.
        self.use.setChecked(gained > 0 and lost <= 0)

    def validatePage(self) -> bool:
        assert self._unsaved
        keep(self._unsaved, self.name.text().strip(), self.use.isChecked())
        self._unsaved = None
        self._models_changed()
        return True

    def discard(self) -> None:
        if self._unsaved:
            self._unsaved.model.path.unlink(missing_ok=True)


def _shares(change: Change) -> tuple[str, str]:
    return wording.share_text(change.before, change.total), wording.share_text(change.after, change.total)
