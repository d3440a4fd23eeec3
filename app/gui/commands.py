"""What the menus do, and the parts that they act on."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QMenu, QMessageBox, QWidget

from ganscope.app.casework.rows import Row
from ganscope.app.gui.case_commands import CaseCommands
from ganscope.app.gui.comparison import Comparison, MeanSpectrum
from ganscope.app.gui.evaluation_dialog import EvaluationDialog
from ganscope.app.gui.help import HelpDialog
from ganscope.app.gui.landmark_wizard import LandmarkWizard
from ganscope.app.gui.model_manager import ModelManager
from ganscope.app.gui.preferences import preferences
from ganscope.app.gui.scan_status import ScanStatus
from ganscope.app.gui.session import Session
from ganscope.app.gui.simulator_wizard import SimulatorWizard
from ganscope.app.gui.widgets import ask_save_path, button, checkable, column, confirm, row
from ganscope.app.gui.workspace import Workspace
from ganscope.engines.models import store as model_store
from ganscope.engines.problems import Problem
from ganscope.engines.registry import ENGINES, title_of
from ganscope.engines.settings import software_version

if TYPE_CHECKING:
    from ganscope.app.gui.main_window import MainWindow


class Commands:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        try:
            model_store.models_in_use()
        except Problem as problem:
            model_store.restore_shipped()
            window.banner.warn(f"{problem} The shipped models are in use again.")
        self.session = Session(window)
        self.workspace = Workspace(self.session)
        self.status = ScanStatus(self.session, self.workspace, self.analyse)
        self.case = CaseCommands(window, self.session, self.workspace)
        window.pages.addWidget(self.workspace)
        window.setStatusBar(self.status)
        self.session.failed.connect(window.banner.warn)

    def close(self) -> bool:
        """False if the analyst would rather stay than lose a note."""
        try:
            self.workspace.save_note()
        except Problem as problem:
            if not confirm(self._window, f"The last note was not saved. {problem} Close anyway?"):
                return False
        for dialog in self._window.findChildren(QDialog):
            dialog.reject()
        self.workspace.shut_down()
        self.session.close()
        return True

    def save_view(self, name: str) -> None:
        workspace = self.workspace
        views: dict[str, QWidget] = {
            "Image": workspace.image.canvas,
            "Spectrum": workspace.spectrum,
            "Face": workspace.face,
            "File": workspace.file,
            "Verdict": workspace.card.sheet,
        }
        if workspace.tabs.indexOf(views[name]) >= 0:
            workspace.tabs.setCurrentWidget(views[name])
        self.save_picture(views[name], name.lower())

    def save_picture(self, view: QWidget, name: str) -> None:
        case = self.session.require_case()
        if path := ask_save_path(view.window(), "Save as a picture", name, {"PNG picture": ".png"}):
            case.refuse_evidence(path)
            if not view.grab().save(str(path)):
                raise Problem(f"The picture could not be written to {path}.")

    def compare(self) -> None:
        rows = self._selected_judged()
        if len(rows) != 2:
            raise Problem("Select two analysed files to compare: Ctrl-click the second.")
        self._show_figure(Comparison(self._window, [(file, self.session.record(file)) for file in rows]))

    def mean_spectrum(self) -> None:
        rows = self._selected_judged()
        if len(rows) < 2:
            raise Problem("Select two or more analysed files for a mean spectrum.")
        self._show_figure(MeanSpectrum(self._window, rows))

    def manage_models(self) -> None:
        self._show(ModelManager(self._window, self.models_changed, self._window.open_paths))

    def train_simulator(self) -> None:
        self._show(SimulatorWizard(self._window, self.models_changed))

    def train_landmarks(self) -> None:
        self._show(LandmarkWizard(self._window, self.models_changed))

    def evaluate(self) -> None:
        self._show(EvaluationDialog(self._window, self.session.settings))

    def show_help(self) -> None:
        self._show(HelpDialog(self._window))

    def about(self) -> None:
        terms = "The shipped models and dlib's predictor are for non-commercial use only."
        text = f"GANscope {software_version()}\n\nShows whether an image was generated, and why.\n\n{terms}"
        QMessageBox.about(self._window, "About GANscope", text)

    def analyse(self, retry_failed: bool = False) -> None:
        self.workspace.save_note()
        self.session.analyse_waiting(retry_failed)

    def models_changed(self) -> None:
        self.workspace.save_note()
        self.session.use()

    def use_device(self, name: str) -> None:
        self.workspace.save_note()
        preferences().setValue("device", name)
        self.session.use(device=name)

    def list_engines(self, menu: QMenu) -> None:
        menu.clear()
        running = set(self.session.settings.engines)
        for engine in ENGINES:
            entry = checkable(menu, title_of(engine), partial(self._use_engines, running ^ {engine}), engine in running)
            entry.setEnabled(running != {engine})

    def _selected_judged(self) -> list[Row]:
        return [file for file in self.workspace.triage.selected() if file.judged]

    def _use_engines(self, engines: set[str]) -> None:
        self.workspace.save_note()
        preferences().setValue("engines", ",".join(engines))
        self.session.use(engines)

    def _show_figure(self, dialog: Comparison | MeanSpectrum) -> None:
        save = button("Save as picture…", partial(self.save_picture, dialog.figure, dialog.windowTitle().lower()))
        column(dialog.figure, row(None, save), parent=dialog, grow=dialog.figure)
        self._show(dialog)

    def _show(self, dialog: QDialog) -> None:
        dialog.finished.connect(dialog.deleteLater)
        dialog.show()
