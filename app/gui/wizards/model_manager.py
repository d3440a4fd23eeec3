"""Listing, choosing, importing, exporting and deleting models, and installing pretrained files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QInputDialog,
    QLabel,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ganscope.app import wording
from ganscope.app.gui.kit import text
from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.file_dialogs import ask_file, ask_folder, ask_save_path
from ganscope.app.gui.kit.jobs import JobDialog
from ganscope.app.gui.kit.layout import DIALOG_MARGIN, column, holding, row
from ganscope.app.gui.kit.prompts import MessageBanner, confirm
from ganscope.engines.models import store as model_store
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import Model
from ganscope.engines.outputs import guard_output
from ganscope.engines.problems import Problem, explain
from ganscope.engines.registry import title_of

_MODELS = {"GANscope model": model_store.SUFFIX}
_ON_DOWNLOADS = "Only Download uses the network. On a machine without one, bring the files in a folder."


class ModelManager(QDialog):
    def __init__(
        self,
        parent: QWidget,
        models_changed: Callable[[], None],
        open_paths: Callable[[list[str]], None],
        protected: Callable[[], list[str]],
    ) -> None:
        """`protected` gives the paths that an exported model must not take."""
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._models_changed, self._open_paths, self._protected = models_changed, open_paths, protected
        self.models: list[Model] = []
        self.banner, self.card = MessageBanner(), text.TextPage("Model card")
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["Model", "Kind", "Status"])
        self.tree.setFixedWidth(370)
        self.tree.setColumnWidth(0, 140)
        self.tree.setColumnWidth(1, 110)
        self.tree.currentItemChanged.connect(lambda: self._show_card())
        acts = {
            "Use": lambda: model_store.choose_model(self.current),
            "Import…": self._import,
            "Export…": self._export,
            "Delete…": self._delete,
            "Apply simulator…": self._simulate,
            "Restore shipped": model_store.restore_shipped,
        }
        self.buttons = {name: button(name, partial(self._do, act)) for name, act in acts.items()}
        self._installed = {name: text.hint(wrap=False) for name in DOWNLOADS}
        panes = row(self.tree, self.card, grow=self.card)
        self.tabs = QTabWidget()
        models = column(panes, row(*self.buttons.values(), None), grow=panes, margin=DIALOG_MARGIN)
        self.tabs.addTab(holding(models), "Models")
        downloads = column(text.hint(_ON_DOWNLOADS), self._list_downloads(), None, margin=DIALOG_MARGIN)
        self.tabs.addTab(holding(downloads), "Pretrained files")
        column(self.banner, self.tabs, parent=self, grow=self.tabs, gap=0)
        self.resize(1120, min(800, parent.height() - 30))
        self._list()

    @property
    def current(self) -> Model:
        return self.models[max(self.tree.currentIndex().row(), 0)]

    def _list_downloads(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        grid.setVerticalSpacing(3)
        for line, (name, download) in enumerate(DOWNLOADS.items()):
            grid.addWidget(QLabel(download.purpose, wordWrap=True), line, 0)
            grid.addWidget(self._installed[name], line, 1)
            grid.addWidget(button("Download", partial(self._install, name, None)), line, 2)
            grid.addWidget(button("From a folder…", partial(self._install_from_folder, name)), line, 3)
        return grid

    def _do(self, act: Callable[[], object]) -> None:
        self.banner.hide()
        try:
            act()
            self._models_changed()
        except (Problem, OSError) as error:
            self.banner.warn(explain(error))
        self._list()

    def _list(self) -> None:
        position = self.tree.currentIndex().row()
        self.tree.clear()
        self.models, problems = model_store.list_models()
        for model in self.models:
            QTreeWidgetItem(self.tree, [model.card.name, title_of(model.card.kind), model_store.status_of(model)])
        self.tree.setCurrentIndex(self.tree.model().index(min(max(position, 0), len(self.models) - 1), 0))
        for name, state in self._installed.items():
            state.setText("Installed" if DOWNLOADS[name].find() else "Not installed")
        if problems:
            self.banner.warn("\n".join(problems))

    def _show_card(self) -> None:
        if not self.tree.currentItem():
            return
        model = self.current
        tables = {
            "Error rates, with 95% intervals": wording.card_rates_table(model.card),
            "Generators measured": wording.generators_table(model.card),
        }
        parts = [text.heading(title) + text.table(*table) for title, table in tables.items() if table[1]]
        self.card.setHtml("".join([*parts, text.heading("Card"), text.facts(wording.card_facts(model, rates=False))]))
        self.buttons["Delete…"].setEnabled(not model_store.is_shipped(model))
        self.buttons["Apply simulator…"].setEnabled(bool(model.card.simulators))

    def _import(self) -> None:
        if path := ask_file(self, "Import a model", _MODELS):
            model_store.import_model(path)

    def _export(self) -> None:
        name = Path(self.current.card.name).name
        if path := ask_save_path(self, "Export the model", name, _MODELS):
            guard_output(path, "model", self._protected())
            model_store.export_model(self.current, path)

    def _delete(self) -> None:
        if confirm(self, f"Delete the model {self.current.card.name}? This cannot be undone."):
            model_store.delete_model(self.current)

    def _simulate(self) -> None:
        designs = self.current.card.simulators
        names = [f"{number}. {wording.simulator_name(design)}" for number, design in enumerate(designs, 1)]
        name, accepted = QInputDialog.getItem(self, "Apply a simulator", "Simulator", names, editable=False)
        if accepted and (path := ask_file(self, "Choose an image to reconstruct")):
            work = "ganscope.trainers.simulators.saved:save_reconstruction"
            arguments = self.current, names.index(name) + 1, path
            JobDialog(self, "Reconstructing", lambda made: self._open_paths([str(made), str(path)]), work, *arguments)

    def _install_from_folder(self, name: str) -> None:
        if folder := ask_folder(self, f"The folder that holds {DOWNLOADS[name].file_name}"):
            self._install(name, folder)

    def _install(self, name: str, source: Path | None) -> None:
        work = "ganscope.engines.models.installing:install"
        JobDialog(self, f"Installing {name}", lambda _: self._do(lambda: None), work, name, source)
