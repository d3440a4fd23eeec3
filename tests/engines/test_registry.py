import json

from ganscope.app.casework.case import Case
from ganscope.app.casework.rows import Filter
from ganscope.app.cli.dispatch import run
from ganscope.app.reports.options import ReportOptions
from ganscope.app.reports.write import write_report
from ganscope.engines.jobs.progress import finish
from ganscope.engines.registry import ENGINES
from tests.engines import toy
from tests.pictures import photo


def test_an_engine_registered_in_one_line_is_in_the_scan_the_case_the_list_and_the_report(tmp_path, monkeypatch, capfd):
    monkeypatch.setitem(ENGINES, "redness", toy.describe(tmp_path))

    photo("coffee").save(picture := tmp_path / "red.png")
    path = tmp_path / "a.ganscope"
    assert run(["scan", str(picture), "--engines", "redness,spectrum", "--case", str(path), "--format", "jsonl"]) == 0
    record = json.loads(capfd.readouterr().out)
    score = next(result["score"] for result in record["engines"] if result["engine"] == "redness")
    assert score > 0.99
    assert (record["verdict"], record["likelihood_ratio"]) == ("likely_generated", None)
    assert "Its colour is typical of a generator." in record["reasons"]
    with Case(path) as case:
        (row,) = Filter(engine="redness", least=0.99).apply(case.rows(case.settings().key))
    assert row.scores["redness"] == score
    for suffix, expected in ((".html", "It weighs red against green."), (".csv", "redness_score")):
        # In this process, since no other knows of the engine.
        finish(write_report(path, out := tmp_path / f"report{suffix}", ReportOptions()))
        assert expected in out.read_text("utf-8")
