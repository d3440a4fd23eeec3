"""Choosing, training and measuring what does the judging."""

from functools import partial

from PySide6.QtWidgets import QMenu

from ganscope.app.gui.kit.controls import checkable
from ganscope.app.gui.kit.preferences import remember
from ganscope.app.gui.kit.prompts import show_beside
from ganscope.app.gui.shell.frame import WindowFrame
from ganscope.app.gui.shell.workspace import Workspace
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.wizards.evaluation_dialog import EvaluationDialog
from ganscope.app.gui.wizards.generator_wizard import GeneratorWizard
from ganscope.app.gui.wizards.landmark_wizard import LandmarkWizard
from ganscope.app.gui.wizards.model_manager import ModelManager
from ganscope.app.gui.wizards.simulator_wizard import SimulatorWizard
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import DEVICES


class ModelCommands:
    def __init__(self, frame: WindowFrame, session: Session, workspace: Workspace) -> None:
        self._frame, self._session, self._review = frame, session, workspace.review

    def manage(self) -> None:
        show_beside(
            ModelManager(self._frame, self.take_up_models, self._frame.paths_given.emit, self._session.protected_paths)
        )

    def teach_generator(self) -> None:
        show_beside(GeneratorWizard(self._frame, self.take_up_models))

    def train_simulator(self) -> None:
        show_beside(SimulatorWizard(self._frame, self.take_up_models))

    def train_landmarks(self) -> None:
        show_beside(LandmarkWizard(self._frame, self.take_up_models))

    def evaluate(self) -> None:
        show_beside(EvaluationDialog(self._frame, self._session.settings, self._session.protected_paths))

    def analyse(self, retry_failed: bool = False) -> None:
        self._review.save()
        self._session.analyse_waiting(retry_failed)

    def take_up_models(self) -> None:
        self._review.save()
        self._session.use()

    def list_engines(self, menu: QMenu) -> None:
        chosen = set(self._session.settings.engines)
        for name, engine in ENGINES.items():
            entry = checkable(menu, engine.title, partial(self._use_engines, chosen ^ {name}), name in chosen)
            entry.setEnabled(chosen != {name})

    def list_devices(self, menu: QMenu) -> None:
        for device in DEVICES:
            checkable(menu, device, partial(self._use_device, device), device == self._session.settings.device)

    def _use_engines(self, engines: set[str]) -> None:
        self._review.save()
        remember("engines_off", ",".join(name for name in ENGINES if name not in engines))
        self._session.use(engines)

    def _use_device(self, device: str) -> None:
        self._review.save()
        remember("device", device)
        self._session.use(device=device)
