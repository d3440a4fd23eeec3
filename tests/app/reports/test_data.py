import csv
import io
import json
from pathlib import Path

import pytest

from ganscope.engines.media.claims import Provenance
from ganscope.engines.record import Region
from tests.filing import ACCUSED, file_pictures
from tests.pictures import photo, portrait

COLUMNS_OF_0_2 = (
    "path,sha256,status,error,width,height,verdict,score,threshold,likelihood_ratio,spectrum_score,landmarks_score,"
    "backbone_score,faces,declares_ai,reasons,false_alarm_rate,detection_rate,models,review,note,integrity,case_id,"
    "examiner,date,software"
)


@pytest.fixture
def rows(case):
    facts = {
        "provenance": Provenance(software="Retoucher 9", history=["It was saved twice."]),
        "regions": [Region("face", (1, 2, 30, 40), 0.98, "likely_generated")],
    }
    pictures = {"small.png": portrait().reduce(2), "large.png": portrait(), "cup.png": photo()}
    rows = file_pictures(case, pictures, **ACCUSED, **facts)
    case.marks.set_finding(rows[:1], "generated")
    case.marks.add_tags(rows[:1], ["b", "a"])
    return rows


def test_csv_keeps_its_columns_and_adds_marks_groups_and_facts(rows, words):
    text = words("r.csv")
    header = next(csv.reader(io.StringIO(text)))
    assert len(header) == len(set(header))
    assert [name for name in header if name in COLUMNS_OF_0_2.split(",")] == COLUMNS_OF_0_2.split(",")
    small, large, cup = csv.DictReader(io.StringIO(text))
    assert (small["review"], small["finding"], small["tags"]) == ("confirmed", "generated", "a; b")
    assert [(line["group"], line["best_copy"]) for line in (small, large, cup)] == [
        ("1", "False"),
        ("1", "True"),
        ("", ""),
    ]
    assert (cup["history"], cup["regions"]) == ("It was saved twice.", "face 1,2,30,40 likely_generated 0.98")
    assert cup["software"].startswith("GANscope")
    assert "Retoucher 9" in cup.values()


def test_json_keeps_its_keys_and_lists_the_groups(rows, words):
    written = json.loads(words("r.json"))
    assert set(written) >= {"case_id", "examiner", "date", "software", "models", "method", "limits", "log", "items"}
    assert written["groups"] == [{"paths": [rows[1].path, rows[0].path], "identical": False}]
    first = written["items"][0]
    assert (first["review"], first["note"], first["integrity"], first["tags"]) == ("confirmed", "", "ok", ["a", "b"])
    assert written["log"]


def test_command_takes_files_sections_and_texts(ganscope, case, rows, tmp_path):
    chosen = ("--file", rows[0].path, "--file", rows[1].path)
    Path(rows[0].path).unlink()
    result = ganscope(
        "report", case.path, "--out", tmp_path / "r.json", *chosen, "--sections", "files", "--request", "Why?"
    )
    assert "no longer where they were" in result.stderr
    written = json.loads((tmp_path / "r.json").read_text())
    assert (len(written["items"]), written["groups"], written["request"]) == (2, [], "Why?")
