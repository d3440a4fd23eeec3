"""The figures made from several files, and saving any view as a picture."""

from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.controls import button
from ganscope.app.gui.kit.file_dialogs import ask_save_path
from ganscope.app.gui.kit.layout import GAP, column, row
from ganscope.app.gui.kit.prompts import show_beside
from ganscope.app.gui.shell.workspace import Workspace
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.views.comparison import ComparisonDialog
from ganscope.app.gui.views.face_overlay import MOST_OVERLAID, FaceOverlay
from ganscope.app.gui.views.mean_spectrum import MeanSpectrum, evenly_chosen
from ganscope.engines.files import displayable
from ganscope.engines.outputs import VIEW_SOFTWARE, writing_output
from ganscope.engines.problems import Problem


class ViewCommands:
    def __init__(self, window: QWidget, session: Session, workspace: Workspace) -> None:
        self._window, self._session, self._workspace = window, session, workspace

    def save_view(self, name: str) -> None:
        inspector = self._workspace.inspect()
        views: dict[str, QWidget] = {"Picture": inspector.image.canvas, "Verdict": inspector.card, **inspector.views}
        if name in inspector.views:
            inspector.show_tab(name)
        self._save_picture(views[name], name.lower())

    def compare(self) -> None:
        files = [(one, record) for one in self._selected_pictures()[:3] if (record := self._session.record(one))]
        if len(files) != 2:
            raise Problem("Select two analysed pictures in Triage to compare them: Ctrl-click the second.")
        self._show_figure(ComparisonDialog(self._window, files))

    def mean_spectrum(self) -> None:
        self._show_figure(MeanSpectrum(self._window, self._several_pictures()))

    def overlay_faces(self) -> None:
        rows = self._several_pictures()
        records = [record for one in evenly_chosen(rows, MOST_OVERLAID) if (record := self._session.record(one))]
        self._show_figure(FaceOverlay(self._window, records, len(rows)))

    def _selected_pictures(self) -> list[Row]:
        return [one for one in self._workspace.triage.selection.rows if one.judged and one.width]

    def _several_pictures(self) -> list[Row]:
        if len(rows := self._selected_pictures()) < 2:
            raise Problem("Select two or more analysed pictures in Triage first. Ctrl+A selects all that are shown.")
        return rows

    def _save_picture(self, view: QWidget, name: str) -> None:
        if path := ask_save_path(view.window(), "Save as a picture", name, {"PNG picture": ".png"}):
            QApplication.sendPostedEvents()
            picture = view.grab().toImage()
            picture.setText("Software", VIEW_SOFTWARE)
            with writing_output(path, "saved view", self._session.protected_paths()) as partial_file:
                if not picture.save(str(partial_file), "PNG"):  # type: ignore[call-overload]
                    raise Problem(f"The picture could not be written to {displayable(path)}.")

    def _show_figure(self, dialog: ComparisonDialog | MeanSpectrum | FaceOverlay) -> None:
        save = button("Save as picture…", partial(self._save_picture, dialog.figure, dialog.windowTitle().lower()))
        buttons = row(None, save, button("Close", dialog.reject), margin=GAP)
        column(dialog.figure, buttons, parent=dialog, grow=dialog.figure, gap=0)
        show_beside(dialog)
