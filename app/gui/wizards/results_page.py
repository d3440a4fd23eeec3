"""How a newly trained model did on the images that were held back."""

from collections.abc import Callable

import pyqtgraph as pg

from ganscope.app import wording
from ganscope.app.gui.kit.layout import column
from ganscope.app.gui.kit.plots import GREY, REAL, Plot
from ganscope.app.gui.kit.text import facts, label, markup_label
from ganscope.app.gui.wizards.saving_page import SavingPage
from ganscope.engines.models import store as model_store
from ganscope.engines.models.file import Model
from ganscope.trainers.guided import Trained


class ResultsPage(SavingPage):
    def __init__(self, models_changed: Callable[[], None]) -> None:
        super().__init__("Measured on images that were held back from the start. Brackets give 95% intervals.")
        self._models_changed = models_changed
        self._model: Model | None = None
        self.roc = Plot("ROC curve", "False alarms", "Detections")
        self.roc.setRange(xRange=(0, 1), yRange=(0, 1))
        self.roc.plot([0, 1], [0, 1], pen=pg.mkPen(GREY, dash=(4, 4)))
        self.curve = self.roc.line(REAL)
        self.summary, self.caution = markup_label(), label(bold=True)
        column(self.roc, self.summary, self.caution, self.naming, parent=self, grow=self.roc)

    def show_result(self, trained: Trained) -> None:
        self._model = trained.model
        self.curve.setData(*trained.roc)
        figures = {
            "AUROC": f"{trained.auroc:.3f}" if trained.auroc else "not measured",
            "False alarms": wording.share_text(*trained.false_alarms),
            "Detections": wording.share_text(*trained.detections),
        }
        self.summary.setText(facts(figures.items()))
        self.caution.setText(wording.SIMULATED_CAUTION if trained.model.card.simulated_fakes_only else "")
        self.name.setText(trained.model.card.name)

    def validatePage(self) -> bool:
        assert self._model
        self._model = model_store.rename_model(self._model, self.name.text().strip())
        if self.use.isChecked():
            model_store.choose_model(self._model)
        self._models_changed()
        return True
