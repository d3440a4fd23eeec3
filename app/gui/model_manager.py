"""Listing, choosing, importing, exporting and deleting models, and installing pretrained files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QGridLayout,
    QInputDialog,
    QLabel,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ganscope.app.gui.jobs import JobDialog
from ganscope.app.gui.widgets import Banner, Facts, ask_save_path, button, column, confirm, label, row
from ganscope.app.wording import card_facts
from ganscope.engines.models import store as model_store
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import Model
from ganscope.engines.problems import Problem, explain

_FILTER = f"GANscope model (*{model_store.SUFFIX})"


class ModelManager(QDialog):
    def __init__(
        self, parent: QWidget, models_changed: Callable[[], None], open_paths: Callable[[list[str]], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._models_changed, self._open_paths = models_changed, open_paths
        self.models: list[Model] = []
        self.banner, self.card = Banner(), Facts("Model card")
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setHeaderLabels(["Model", "Kind", "Status"])
        self.tree.setColumnWidth(0, 170)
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
        pretrained = QGridLayout()
        pretrained.setColumnStretch(1, 1)
        pretrained.setHorizontalSpacing(14)
        self._installed: dict[str, QLabel] = {}
        for line, download in enumerate(DOWNLOADS.values()):
            self._installed[download.name] = QLabel()
            pretrained.addWidget(QLabel(download.purpose), line, 0)
            pretrained.addWidget(self._installed[download.name], line, 1)
            pretrained.addWidget(button("Download", partial(self._install, download.name, None)), line, 2)
            pretrained.addWidget(button("From a folder…", partial(self._install_from_folder, download.name)), line, 3)
        panes = row(self.tree, self.card)
        column(
            self.banner,
            panes,
            row(*self.buttons.values(), None),
            label("Pretrained files", bold=True),
            pretrained,
            parent=self,
            grow=panes,
        )
        self.resize(900, 620)
        self._list()

    @property
    def current(self) -> Model:
        return self.models[max(self.tree.currentIndex().row(), 0)]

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
            QTreeWidgetItem(self.tree, [model.card.name, model.card.kind, model_store.status_of(model)])
        self.tree.setCurrentIndex(self.tree.model().index(min(max(position, 0), len(self.models) - 1), 0))
        for name, text in self._installed.items():
            text.setText("Installed" if DOWNLOADS[name].find() else "Not installed")
        if problems:
            self.banner.warn("\n".join(problems))

    def _show_card(self) -> None:
        if self.tree.currentItem():
            self.card.show_facts(card_facts(self.current))
            self.buttons["Delete…"].setEnabled(not model_store.is_shipped(self.current))
            self.buttons["Apply simulator…"].setEnabled(bool(self.current.card.simulators))

    def _import(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Import a model", filter=_FILTER)[0]:
            model_store.import_model(Path(path))

    def _export(self) -> None:
        if path := ask_save_path(
            self, "Export the model", self.current.card.name, {"GANscope model": model_store.SUFFIX}
        ):
            model_store.export_model(self.current, path)

    def _delete(self) -> None:
        if confirm(self, f"Delete the model {self.current.card.name}? This cannot be undone."):
            model_store.delete_model(self.current)

    def _simulate(self) -> None:
        names = [
            f"{number}. {design['upsampler']}, depth {design['depth']}"
            for number, design in enumerate(self.current.card.simulators, 1)
        ]
        name, accepted = QInputDialog.getItem(self, "Apply a simulator", "Simulator", names, editable=False)
        if accepted and (path := QFileDialog.getOpenFileName(self, "Choose an image to reconstruct")[0]):
            work = "ganscope.trainers.simulators.saved:save_reconstruction"
            JobDialog(
                self,
                "Reconstructing",
                lambda made: self._open_paths([str(made), path]),
                work,
                self.current,
                names.index(name) + 1,
                Path(path),
            )

    def _install_from_folder(self, name: str) -> None:
        if folder := QFileDialog.getExistingDirectory(self, f"The folder that holds {DOWNLOADS[name].file_name}"):
            self._install(name, Path(folder))

    def _install(self, name: str, source: Path | None) -> None:
        JobDialog(
            self,
            f"Installing {name}",
            lambda _: self._do(lambda: None),
            "ganscope.engines.models.installing:install",
            name,
            source,
        )
