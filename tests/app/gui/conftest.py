import pytest
from PySide6.QtWidgets import QFileDialog

from ganscope.app.gui import session
from ganscope.app.gui.main_window import MainWindow


@pytest.fixture
def new_window(qtbot, pool, monkeypatch):
    """Windows share one pool of workers, so that each test need not load the models again."""

    class SharedPool:
        size, crashes, submit = pool.size, pool.crashes, pool.submit

        def close(self):
            pass

    monkeypatch.setattr(session, "LocalPool", lambda *_, **__: SharedPool())
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.resize(1366, 700)
        window.show()
        window.activateWindow()
        qtbot.waitActive(window)
        return window

    yield make
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.fixture
def show(window, wait):
    """Open a file and wait until every view has it."""

    def run(path):
        window.open_paths([str(path)])
        workspace = window.commands.workspace
        wait(
            lambda: workspace.triage.current and workspace.triage.current.path == str(path) and workspace.spectrum.power
        )
        wait(lambda: not workspace.background.busy)
        return workspace

    return run


@pytest.fixture
def answer_dialogs(monkeypatch):
    """Make every file dialog choose this path."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)], ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: str(path))

    return choose
