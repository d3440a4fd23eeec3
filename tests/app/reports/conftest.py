from html.parser import HTMLParser

import numpy as np
import pypdf
import pytest

from ganscope.app.casework.case import Case
from ganscope.app.reports import maps
from ganscope.app.reports.options import ReportOptions
from ganscope.app.reports.write import write_report
from ganscope.engines.finding import AreaMap
from ganscope.engines.jobs.progress import finish


@pytest.fixture(autouse=True)
def map_of_the_left_half(monkeypatch):
    """In place of the network, which one test runs through the command."""
    monkeypatch.setattr(maps, "_map_of", lambda _: AreaMap(np.array([[1, 1, 0, 0]]), (100, 10, 140, 70)))


@pytest.fixture
def case(tmp_path):
    with Case(tmp_path / "a.ganscope", create=True) as case:
        yield case


@pytest.fixture
def report(case, tmp_path):
    def write(name, **options):
        finish(write_report(case.path, tmp_path / name, ReportOptions(**options)))
        return tmp_path / name

    return write


@pytest.fixture
def pages(report):
    """The text of each page of a PDF report, with its white space evened."""
    return lambda **options: [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(report("r.pdf", **options)).pages
    ]


@pytest.fixture
def words(report):
    """All text of a report in any format."""

    def read(name="r.html", **options):
        path = report(name, **options)
        if path.suffix == ".pdf":
            return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
        if path.suffix != ".html":
            return path.read_text("utf-8-sig")
        texts, parser = [], HTMLParser()
        parser.handle_data = texts.append
        parser.feed(path.read_text("utf-8"))
        return "\n".join(texts)

    return read
