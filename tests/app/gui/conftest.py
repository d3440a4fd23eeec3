import pytest
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from ganscope.app.gui.kit.preferences import remember
from ganscope.app.gui.shell.main_window import MainWindow
from ganscope.app.gui.state import session
from ganscope.engines.registry import ENGINES
from tests.dropping import drop
from tests.pictures import crops, save_all


@pytest.fixture
def new_window(qtbot, pool, monkeypatch):
    """Windows share one pool of workers, so that each test need not load the models again, and run one engine."""

    class SharedPool:
        def __getattr__(self, name):
            return (lambda *_: None) if name in ("close", "warm_up") else getattr(pool, name)

    monkeypatch.setattr(session, "LocalPool", lambda *_, **__: SharedPool())
    remember("engines_off", ",".join(name for name in ENGINES if name != "spectrum"))
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.resize(1366, 700)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield make
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def with_faces(window):
    window.commands.session.use(["spectrum", "landmarks"])


@pytest.fixture
def wait(qtbot):
    """An exception in a slot ends the wait at once."""

    def run(condition):
        with qtbot.captureExceptions() as raised:
            qtbot.waitUntil(lambda: bool(raised or condition()), timeout=300_000)
        if raised:
            raise raised[0][1]

    return run


@pytest.fixture
def press(window, qtbot):
    """Type at whatever has the focus, as a keyboard does."""

    def run(*keys):
        for key in keys:
            typing = qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick
            typing(window.focusWidget() or window, *(key if isinstance(key, tuple) else [key]))

    return run


@pytest.fixture
def scan(window, wait):
    """Drop some paths, and wait until the case has that many rows, all analysed and in order."""

    def run(rows, *paths):
        drop(window, *paths)
        workspace = window.commands.workspace
        files = workspace.triage.files
        wait(lambda: [row.complete for row in files.rows.values()] == [True] * rows)
        wait(lambda: not window.commands.session.status.active and files.shown == files.arranged()[0])
        return workspace

    return run


@pytest.fixture
def folder(tmp_path):
    save_all(tmp_path / "seized", crops(4))
    (tmp_path / "seized" / "notes.txt").write_text("Not a picture at all.")
    (tmp_path / "seized" / "void.jpg").write_bytes(b"")
    return tmp_path / "seized"


@pytest.fixture
def workspace(scan, folder):
    """In Triage, with six files by name, on the first."""
    workspace = scan(6, folder)
    workspace.triage.grouping.setCurrentText("Nothing")
    workspace.triage.order.setCurrentText("Name")
    return workspace


@pytest.fixture
def names(window):
    def run():
        files = window.commands.workspace.triage.files
        return [files.rows[id].name for id in files.shown]

    return run


@pytest.fixture
def saved(tmp_path):
    def save(image, name="picture.png", **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.fixture
def show(window, wait):
    """Open a file and wait until every view has it."""

    def run(path):
        window.open_paths([str(path)])
        inspector = window.commands.workspace.inspector
        wait(lambda: inspector.row and inspector.row.path == str(path) and inspector.spectrum.power)
        wait(lambda: not inspector.background.busy)
        return inspector

    return run


@pytest.fixture
def at():
    """Where a point of a plot's data lies in its widget."""
    return lambda plot, x, y: plot.mapFromScene(plot.plotItem.getViewBox().mapViewToScene(QPointF(x, y)))


@pytest.fixture
def answer_dialogs(monkeypatch):
    """Make every file dialog choose this path."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])

    return choose


@pytest.fixture
def in_next_dialog():
    return lambda act: QTimer.singleShot(0, lambda: act(QApplication.activeModalWidget()))
