"""Opening, saving, checking and reporting on a case."""

import uuid
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QFileDialog, QMenu

from ganscope.app.casework.case import SUFFIX, Case, StoredSettings
from ganscope.app.gui.case_dialogs import DetailsDialog, LogDialog
from ganscope.app.gui.jobs import JobDialog
from ganscope.app.gui.preferences import preferences
from ganscope.app.gui.session import Session, discard_case, unnamed_cases
from ganscope.app.gui.widgets import ask_save_path, checkable, confirm
from ganscope.app.gui.workspace import Workspace
from ganscope.engines.files import printable, user_folder
from ganscope.engines.problems import Problem

if TYPE_CHECKING:
    from ganscope.app.gui.main_window import MainWindow

_REPORTS = {"PDF": ".pdf", "Web page": ".html", "Spreadsheet": ".csv", "JSON": ".json"}


class CaseCommands:
    def __init__(self, window: "MainWindow", session: Session, workspace: Workspace) -> None:
        self._window, self._session, self._workspace = window, session, workspace
        session.reloaded.connect(lambda: self._show_case())
        if not window.banner.isVisible():
            self._offer_unnamed()

    def open_paths(self, paths: list[str]) -> None:
        self._workspace.save_note()
        cases = [path for path in paths if path.lower().endswith(SUFFIX)]
        if cases:
            self._session.open_case(Path(cases[0]))
            self._window.banner.hide()
        if len(cases) > 1:
            self._window.banner.warn(f"One case is open at a time, so only {printable(cases[0])} was opened.")
        if others := [path for path in paths if path not in cases]:
            self._session.add(others)

    def add_pasted(self, image: QImage | QPixmap) -> None:
        """A case needs a file to hash, so the picture is kept as a lossless one."""
        path = user_folder("pasted") / f"pasted-{uuid.uuid4().hex[:8]}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        if not image.save(str(path)):
            raise Problem(f"The pasted picture could not be written to {path}.")
        self.open_paths([str(path)])

    def new(self) -> None:
        self._workspace.save_note()
        self._session.close_case()
        self._offer_unnamed()

    def choose(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open a case", filter=f"GANscope case (*{SUFFIX})")[0]:
            self.open_paths([path])

    def save_as(self) -> None:
        case = self._ready_case()
        if path := ask_save_path(
            self._window, "Save the case", case.detail("case_id") or "case", {"GANscope case": SUFFIX}
        ):
            self._session.save_as(path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX))

    def edit_details(self) -> bool:
        case = self._ready_case()
        dialog = DetailsDialog(self._window, case)
        if accepted := bool(dialog.exec()):
            case.set_details(**dialog.details)
            preferences().setValue("examiner", dialog.details["examiner"])
        dialog.deleteLater()
        return accepted

    def report(self, selected: bool) -> None:
        case = self._ready_case()
        ids = [row.id for row in self._workspace.triage.selected()] if selected else None
        if not (case.detail("case_id") or self.edit_details()):
            return
        if path := ask_save_path(self._window, "Write a report", "report", _REPORTS):
            work = "ganscope.app.reports.write:write_report"
            JobDialog(
                self._window, "Writing the report", self._done, work, case.path, path, self._session.shown_key, ids
            )

    def list_results(self, menu: QMenu) -> None:
        menu.clear()
        session = self._session
        stored = session.case.all_settings() if session.case else []
        for one in (None, *(one for one in reversed(stored) if one.key != session.settings.key)):
            title = one.title.replace("&", "&&") if one else "The models in use"
            checkable(menu, title, partial(self._show_results, one), one == session.earlier)

    def verify(self) -> None:
        JobDialog(
            self._window,
            "Verifying files",
            self._done,
            "ganscope.app.casework.integrity:verify_case",
            self._ready_case().path,
        )

    def relink(self) -> None:
        case = self._ready_case()
        if folder := QFileDialog.getExistingDirectory(self._window, "Where are the files now?"):
            JobDialog(
                self._window,
                "Relinking files",
                self._done,
                "ganscope.app.casework.integrity:relink",
                case.path,
                [folder],
            )

    def show_log(self) -> None:
        dialog = LogDialog(self._window, self._ready_case().log_entries())
        dialog.finished.connect(dialog.deleteLater)
        dialog.show()

    def _show_results(self, settings: StoredSettings | None) -> None:
        self._ready_case()
        self._session.show_results(settings)

    def _ready_case(self) -> Case:
        self._workspace.save_note()
        return self._session.require_case()

    def _done(self, message: str) -> None:
        self._window.banner.warn(message)
        if self._session.case:
            self._session.refresh()

    def _show_case(self) -> None:
        case = self._session.case
        self._window.pages.setCurrentWidget(self._workspace if case else self._window.welcome)
        name = "Unnamed case" if self._session.unnamed else case and printable(case.path.stem)
        self._window.setWindowTitle(f"{name} – GANscope" if name else "GANscope")
        self._workspace.triage.view.setFocus()

    def _offer_unnamed(self) -> None:
        if paths := unnamed_cases():
            newest, more = paths[0], f" {len(paths) - 1} older ones are kept too." * (len(paths) > 1)

            def discard() -> None:
                if confirm(self._window, "Delete that case's results, marks and notes? The evidence files stay."):
                    discard_case(newest)
                self._offer_unnamed()

            started = newest.stem[:16].replace(".", ":")
            offers = {"Restore": lambda: self.open_paths([str(newest)]), "Discard…": discard}
            self._window.banner.offer(f"The unnamed case started on {started} was kept.{more}", offers)
