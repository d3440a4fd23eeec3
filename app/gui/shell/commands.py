"""The parts of the working window, and what the menus do with them."""

from PySide6.QtWidgets import QDialog, QMessageBox

from ganscope.app.gui.kit.prompts import confirm, show_beside
from ganscope.app.gui.shell.case_commands import CaseCommands
from ganscope.app.gui.shell.frame import WindowFrame
from ganscope.app.gui.shell.help import HelpDialog
from ganscope.app.gui.shell.model_commands import ModelCommands
from ganscope.app.gui.shell.scan_status import ScanStatus
from ganscope.app.gui.shell.view_commands import ViewCommands
from ganscope.app.gui.shell.workspace import Workspace
from ganscope.app.gui.state.session import Session
from ganscope.engines.models import store as model_store
from ganscope.engines.problems import Problem
from ganscope.engines.settings import software_version


class Commands:
    def __init__(self, frame: WindowFrame) -> None:
        self._frame = frame
        try:
            model_store.models_in_use()
        except Problem as problem:
            model_store.restore_shipped()
            frame.banner.warn(f"{problem} The shipped models are in use again.")
        self.session = Session(frame)
        self.workspace = Workspace(self.session, frame.menu_actions)
        self.case = CaseCommands(frame, self.session, self.workspace)
        self.views = ViewCommands(frame, self.session, self.workspace)
        self.models = ModelCommands(frame, self.session, self.workspace)
        self.status = ScanStatus(self.session, self.workspace, self.models.analyse)
        frame.pages.addWidget(self.workspace)
        frame.setStatusBar(self.status)
        self.session.failed.connect(frame.banner.warn)

    def close(self) -> bool:
        """False if the analyst would rather stay than lose what they typed."""
        try:
            self.workspace.review.save()
        except Problem as problem:
            if not confirm(self._frame, f"{problem} Close anyway?"):
                return False
            self.workspace.review.discard_typing()
        for dialog in self._frame.findChildren(QDialog):
            dialog.reject()
        self.workspace.shut_down()
        self.session.close()
        return True

    def show_help(self) -> None:
        show_beside(HelpDialog(self._frame))

    def about(self) -> None:
        terms = "The shipped models and dlib's predictor are for non-commercial use only."
        text = f"GANscope {software_version()}\n\nShows whether an image was generated, and why.\n\n{terms}"
        QMessageBox.about(self._frame, "About GANscope", text)
