"""Opening, saving, checking, handing over and reporting on a case."""

import uuid
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeDatabase, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QMenu

from ganscope.app.casework import handover
from ganscope.app.casework.case import SUFFIX, Case
from ganscope.app.casework.database import Incomplete
from ganscope.app.casework.integrity import warnings_for
from ganscope.app.casework.results import StoredSettings
from ganscope.app.gui.kit.controls import checkable, without_mnemonics
from ganscope.app.gui.kit.file_dialogs import ask_file, ask_folder, ask_save_path
from ganscope.app.gui.kit.jobs import JobDialog
from ganscope.app.gui.kit.preferences import remember
from ganscope.app.gui.kit.prompts import confirm, show_beside
from ganscope.app.gui.shell.case_dialogs import DetailsDialog, LogDialog, details_of, who_is_working
from ganscope.app.gui.shell.frame import WindowFrame
from ganscope.app.gui.shell.report_dialog import ReportDialog
from ganscope.app.gui.shell.workspace import Workspace
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.state.unnamed import discard_case, started_at, unnamed_cases
from ganscope.app.wording import counted
from ganscope.engines.files import displayable, user_folder
from ganscope.engines.outputs import writing_output
from ganscope.engines.problems import Problem

_NOTICE_MILLISECONDS = 6000
_CASES = {"GANscope case": SUFFIX}
_READ_ONLY = "This case is read-only. Save it elsewhere to work on it."


class CaseCommands:
    def __init__(self, frame: WindowFrame, session: Session, workspace: Workspace) -> None:
        self._frame, self._session, self._workspace = frame, session, workspace
        session.reloaded.connect(lambda: self._show_case())
        if not frame.banner.isVisible():
            self._offer_unnamed()

    def open_paths(self, paths: list[str]) -> None:
        self._workspace.review.save()
        cases = [path for path in paths if path.lower().endswith(SUFFIX)]
        others = [path for path in paths if not path.lower().endswith(SUFFIX)]
        if len(paths) == 1 and paths[0].lower().endswith(handover.SUFFIX) and handover.is_handover(Path(paths[0])):
            self._offer_handover(Path(paths[0]))
            return
        if cases and not self._open_case(Path(cases[0])):
            return
        if len(cases) > 1:
            self._frame.banner.warn(f"One case is open at a time, so only {displayable(cases[0])} was opened.")
        if others:
            self._add(others)

    def show_samples(self, paths: list[str]) -> None:
        self._session.show_samples(paths)
        self._workspace.show_mode("inspect")

    def add_pasted(self, image: QImage | QPixmap) -> None:
        """A case needs a file to hash, so the picture is kept as a lossless one."""
        path = user_folder("pasted") / f"pasted-{uuid.uuid4().hex[:8]}.png"
        with writing_output(path, "picture") as partial_file:
            if not image.save(str(partial_file), "PNG"):  # type: ignore[call-overload]
                raise Problem(f"The pasted picture could not be written to {path}.")
        self.open_paths([str(path)])

    def new(self) -> None:
        self._workspace.review.save()
        self._stop_jobs()
        self._session.close_case()
        self._frame.banner.hide()
        self._offer_unnamed()

    def choose(self) -> None:
        if path := ask_file(self._frame, "Open a case", _CASES):
            self.open_paths([str(path)])

    def save_as(self) -> None:
        name = Path(self._ready_case().detail("case_id") or "case").name
        if path := ask_save_path(self._frame, "Save the case", name, _CASES):
            self._stop_jobs()
            self._session.save_as(path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX))

    def edit_details(self) -> None:
        case = self._ready_case()
        self._ask_details(case, details_of(self._frame, case))

    def remove_selected(self) -> None:
        self._ready_case()
        rows = self._workspace.targets
        if rows:
            self._session.mark(lambda marks: marks.remove(rows))
            removed = rows[0].name if len(rows) == 1 else counted(len(rows), "file")
            text = (
                f"Removed {removed} from the case, and logged it. Nothing was deleted from the disk. Ctrl+Z undoes it."
            )
            self._frame.statusBar().showMessage(text, _NOTICE_MILLISECONDS)

    def report(self, selected: bool) -> None:
        case, triage = self._ready_case(), self._workspace.triage
        chosen, files = [row.id for row in triage.selection.rows], triage.files
        whole, selection = f"The whole case ({counted(len(files.rows), 'file')})", f"The selection ({len(chosen):,})"
        scopes: dict[str, list[int] | None] = {whole: None}
        if chosen:
            scopes[selection] = chosen
        if files.shown and files.arrangement.hides_rows:
            scopes[f"Those that the filters show ({len(files.shown):,})"] = list(files.shown)
        dialog = ReportDialog(self._frame, case, self._session.shown_key, scopes, selection if selected else whole)
        dialog.written.connect(self._offer_report)
        show_beside(dialog)

    def list_results(self, menu: QMenu) -> None:
        session = self._session
        stored = session.case.all_settings() if session.case else []
        for one in (None, *(one for one in reversed(stored) if one.key != session.settings.key)):
            title = without_mnemonics(one.title) if one else "The models in use"
            checkable(menu, title, partial(self._show_results, one), one == session.earlier)

    def verify(self) -> None:
        self._run("Verifying the case", "ganscope.app.casework.integrity:verify_case")

    def relink(self) -> None:
        if folder := ask_folder(self._frame, "Where are the files now?"):
            self._run("Relinking files", "ganscope.app.casework.integrity:relink", [str(folder)])

    def hand_over(self) -> None:
        name = Path(self._ready_case().detail("case_id") or "hand-over").name
        if path := ask_save_path(self._frame, "Hand over the case", name, {"Archive with evidence": handover.SUFFIX}):
            self._run("Packing the case and its evidence", f"{handover.__name__}:export", path)

    def show_log(self) -> None:
        show_beside(LogDialog(self._frame, self._ready_case()))

    def _add(self, paths: list[str]) -> None:
        self._session.add(paths)
        kind = QMimeDatabase().mimeTypeForFile(paths[0], QMimeDatabase.MatchMode.MatchExtension).name()
        one_picture = len(paths) == 1 and kind.startswith(("image/", "video/"))
        self._workspace.show_mode("inspect" if one_picture else "triage")

    def _offer_handover(self, archive: Path) -> None:
        """Any ZIP can claim to be one, so it can still be scanned as evidence."""

        def unpack() -> None:
            if folder := ask_folder(self._frame, "Unpack the case and its evidence into"):
                work = f"{handover.__name__}:unpack"
                JobDialog(self._frame, "Unpacking", lambda case: self.open_paths([str(case)]), work, archive, folder)

        def verify() -> None:
            JobDialog(self._frame, "Verifying", self._frame.banner.warn, f"{handover.__name__}:verify_archive", archive)

        def scan() -> None:
            self._add([str(archive)])

        offers = {"Unpack and open…": unpack, "Verify only": verify, "Scan it": scan}
        self._frame.banner.offer(
            f"{displayable(archive.name)} is a case that was handed over with its evidence.", offers
        )

    def _open_case(self, path: Path, accept_loss: bool = False) -> bool:
        try:
            case = Case(path, accept_loss=accept_loss)
        except Incomplete as problem:
            going_on = {"Go on without it": partial(self._open_case, path, accept_loss=True)}
            self._frame.banner.offer(str(problem), going_on)
            return False
        with case:
            if (
                case.writable
                and case.other_account()
                and not self._ask_details(case, who_is_working(self._frame, case))
            ):
                return False
        self._stop_jobs()
        self._session.open_case(path)
        self._workspace.show_mode("triage")
        self._warn_of(self._session.require_case())
        return True

    def _warn_of(self, case: Case) -> None:
        warnings = warnings_for(case, None if self._session.earlier else self._session.settings)
        offers = {"Relink…": self.relink} if any("Relink" in warning for warning in warnings) else {}
        if not case.writable:
            warnings, offers = [*warnings, _READ_ONLY], {"Save as…": self.save_as}
        self._frame.banner.offer(" ".join(warnings), offers)
        self._frame.banner.setVisible(bool(warnings))

    def _ask_details(self, case: Case, dialog: DetailsDialog) -> bool:
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        details = dialog.details
        dialog.deleteLater()
        if accepted:
            case.set_details(**details)
            remember("examiner", details["examiner"])
        return accepted

    def _run(self, title: str, work: str, *arguments: object) -> None:
        JobDialog(self._frame, title, self._done, work, self._ready_case().path, *arguments).setObjectName(
            "on the case"
        )

    def _stop_jobs(self) -> None:
        """Those that hold the case open, and would report on it under another."""
        for dialog in self._frame.findChildren(JobDialog, "on the case"):
            dialog.reject()

    def _show_results(self, settings: StoredSettings | None) -> None:
        self._ready_case()
        self._session.show_results(settings)

    def _ready_case(self) -> Case:
        self._workspace.review.save()
        return self._session.require_case()

    def _offer_report(self, message: str, path: Path) -> None:
        self._frame.banner.offer(message, {"Open it": partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))})

    def _done(self, message: str) -> None:
        self._frame.banner.warn(message)
        if self._session.case:
            self._session.refresh()

    def _show_case(self) -> None:
        frame, case = self._frame, self._session.case
        frame.pages.setCurrentWidget(self._workspace if case else frame.start)
        for action in frame.case_actions:
            action.setEnabled(case is not None)
        if case:
            name = "Unnamed case" if self._session.unnamed else displayable(case.path.stem)
            frame.setWindowTitle(f"{name} – GANscope" if case.writable else f"{name} (read-only) – GANscope")
        else:
            frame.setWindowTitle("GANscope")

    def _offer_unnamed(self) -> None:
        if paths := unnamed_cases():
            newest, *older = paths

            def discard() -> None:
                if confirm(self._frame, "Delete that case's results, findings and notes? The evidence files stay."):
                    discard_case(newest)
                self._offer_unnamed()

            text = f"The unnamed case started on {started_at(newest)} was kept"
            text += f", with {counted(len(older), 'older one')}." if older else "."
            self._frame.banner.offer(text, {"Restore": lambda: self.open_paths([str(newest)]), "Discard…": discard})
