import pytest

from ganscope.trainers.data import handling


@pytest.fixture(autouse=True)
def few_variants(monkeypatch):
    monkeypatch.setattr(handling, "MOST_VARIANTS", handling.LEAST_VARIANTS)
