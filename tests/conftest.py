import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ganscope.engines.files import user_folder

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "main.py")]
_DOWNLOADS = user_folder("downloads")


def _new_home(folder):
    """Tests see the installed pretrained files, and none of the user's models, cases or preferences."""
    (folder / "downloads" / "checkpoints").mkdir(parents=True)
    for file in _DOWNLOADS.glob("checkpoints/*"):
        (folder / "downloads" / "checkpoints" / file.name).symlink_to(file)
    return folder


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    os.environ["GANSCOPE_HOME"] = str(_new_home(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = _new_home(tmp_path_factory.mktemp("home"))
    monkeypatch.setenv("GANSCOPE_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_thread_of_ours_leaks():
    yield
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith(("triage", "view"))]


@pytest.fixture(scope="session")
def analyser(session_home):
    from ganscope.engines.analysis import Analyser
    from ganscope.engines.settings import Settings

    return Analyser(Settings.current(device="cpu"))


@pytest.fixture
def analyse(analyser, tmp_path):
    """The record of some bytes, saved under a name."""

    def run(content, name="picture.png"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        return analyser.analyse(str(path))

    return run


@pytest.fixture(scope="session")
def pool(session_home):
    from ganscope.app.scanning.pools import LocalPool

    pool = LocalPool(2)
    yield pool
    pool.close()


@pytest.fixture
def ganscope():
    """Run the command as a user would."""

    def run(*arguments, status=0, **options):
        result = subprocess.run(
            [*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options
        )
        assert "Traceback" not in result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run
