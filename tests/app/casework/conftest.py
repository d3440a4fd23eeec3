import pytest

from ganscope.app.casework.case import Case
from ganscope.app.scanning.ordered import scan_in_order
from ganscope.engines.media.walk import walk
from ganscope.engines.settings import Settings
from tests.pictures import crops, save_all


@pytest.fixture
def settings():
    return Settings.current(["spectrum"], device="cpu")


@pytest.fixture
def folder(tmp_path):
    return save_all(tmp_path / "evidence", crops(5))


@pytest.fixture
def case(tmp_path):
    with Case(tmp_path / "a.ganscope", create=True) as case:
        yield case


@pytest.fixture
def scan_into(case, folder, settings, pool):
    return lambda settings=settings, pool=pool: list(scan_in_order(walk([folder]), settings, pool, case))
