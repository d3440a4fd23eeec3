import csv
import io
import json
import os
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.app.reports.blocks import Banner, Gallery, Panel, Section, Table, TableOfContents, Text
from ganscope.app.reports.document import write_blocks
from ganscope.app.reports.options import SUFFIXES
from ganscope.app.reports.pdf.text import paragraph
from ganscope.app.reports.tables import SafeCsv
from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.outputs import kind_of
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from tests.conftest import COMMAND, ROOT
from tests.filing import ACCUSED, file_pictures, file_records, record_of
from tests.pictures import crops, portrait

NAMES = ["=1+2.jpg", "<img src=x>.jpg", "证据 & <b>.jpg"]
NOTE = "@SUM(1) <script>alert(1)</script>"
DECEPTIVE = "a\u202egpj\x1b[2J\x9b\u2066"


@pytest.fixture
def rows(case):
    rows = file_pictures(case, dict(zip(NAMES, crops(3), strict=True)), **ACCUSED)
    case.set_details(examiner="=E1", case_id="C<1>")
    case.marks.set_note(rows[:1], NOTE)
    return rows


@pytest.mark.parametrize("name", ["r.html", "r.pdf"])
def test_names_and_notes_stay_text(words, rows, name):
    # Without a Chinese font on this machine, the name is spelt out.
    squeezed = "".join(words(name).split()).replace("\\u8bc1\\u636e", "证据")
    assert [text for text in [*NAMES, NOTE, "C<1>"] if "".join(text.split()) not in squeezed] == []


def test_html_needs_no_other_file(report, rows):
    page = report("r.html").read_text()
    assert not re.findall(r"<(script|b|link)\b", page)
    assert {start for _, start in re.findall(r'\b(src|href)="(.{5})', page)} == {"data:", "#sect"}


def test_csv_cells_are_never_formulas(words, rows):
    lines = list(csv.DictReader(io.StringIO(words("r.csv"))))
    assert (len(lines), lines[0]["note"], lines[0]["examiner"]) == (3, f"'{NOTE}", "'=E1")
    assert not [cell for line in lines for cell in line.values() if cell.startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("name", ["r.html", "r.pdf", "r.csv"])
def test_overrides_and_escape_sequences_are_spelt_out(case, words, name):
    changes = ACCUSED | {"provenance": Provenance(camera=DECEPTIVE)}
    rows = file_pictures(case, {f"{DECEPTIVE}\n.png": portrait()}, **changes)
    case.set_details(examiner=DECEPTIVE, case_id=DECEPTIVE)
    case.marks.set_note(rows, DECEPTIVE)
    case.marks.add_tags(rows, [DECEPTIVE])
    text = words(name, request=DECEPTIVE, lab=DECEPTIVE)
    assert r"a\u202egpj\x1b[2J\u009b\u2066\n.png" in text
    assert not set(text) & set("\u202e\x1b\x9b\u2066")


@given(st.text())
def test_no_control_character_reaches_a_csv(text):
    file = io.StringIO()
    SafeCsv(file).write(Record(path=text, error=text))
    (line,) = csv.DictReader(io.StringIO(file.getvalue(), newline=""))
    assert "Cc" not in map(unicodedata.category, line["path"] + line["error"])


@given(st.text(st.one_of(st.characters(), st.sampled_from("سلامَשלום <&\n(")), max_size=80))
def test_any_text_can_be_laid_out(tmp_path, text):
    blocks = [
        TableOfContents(),
        Section(text),
        Text("quotation", text * 9),
        Banner(text, text, "#000000"),
        Table([(text, text)]),
        Gallery([Panel([], text[:20], text[:20])], 8, 0.1),
    ]
    write_blocks(blocks, tmp_path / "any.pdf", ".pdf", "GANscope report")
    assert kind_of(tmp_path / "any.pdf") == "report"


def drawn(text, style="cell", width=400):
    return paragraph(text, style, width).text.split("<br/>")


def test_arabic_is_joined_and_runs_from_the_right():
    letters = ["MEEM ISOLATED FORM", None, "SEEN INITIAL FORM"]
    meem, _, seen = (letter and unicodedata.lookup(f"ARABIC LETTER {letter}") for letter in letters)
    lam_alef = unicodedata.lookup("ARABIC LIGATURE LAM WITH ALEF FINAL FORM")
    assert drawn("/a/سلام.jpg") == [f"/a/{meem}{lam_alef}{seen}.jpg"]


def test_pdf_draws_a_name_in_joined_forms(case, words):
    file_pictures(case, {"سلام.png": portrait()})
    text = words("r.pdf")
    assert "\ufeb3" in text
    assert "س" not in text


def test_long_hebrew_text_starts_on_its_first_line():
    lines = drawn("ראשון " + "מילה " * 30 + "(סוף)", "quotation", 150)
    assert lines[0].endswith("ראשון"[::-1])
    assert lines[-1].startswith(f"({'סוף'[::-1]})")


def test_note_and_metadata_longer_than_a_page_are_laid_out(case, pages):
    long = "word " * 3000
    rows = file_pictures(case, {"a.png": portrait()}, **ACCUSED, provenance=Provenance(prompt=long))
    case.marks.set_note(rows, f"{long}finis")
    assert " ".join(pages(conclusion=f"{long}coda", sections=["exhibits", "files"])).count("finis") == 2


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_format_replaces_only_an_earlier_report(report, rows, tmp_path, suffix):
    assert kind_of(report(f"r{suffix}", sections=[])) == "report"
    report(f"r{suffix}", sections=[])
    (tmp_path / f"mine{suffix}").write_text("mine")
    with pytest.raises(Problem, match="never overwritten"):
        report(f"mine{suffix}")
    assert (tmp_path / f"mine{suffix}").read_text() == "mine"


def test_evidence_behind_a_link_is_kept_even_if_it_is_a_report(case, report, tmp_path):
    (tmp_path / "ev").mkdir()
    (tmp_path / "link").symlink_to("ev")
    evidence = report("ev/seized.pdf")
    before = hash_file(evidence)
    file_records(case, [Record(path=str(tmp_path / "link" / "seized.pdf"), sha256=before, status="error")])
    with pytest.raises(Problem, match="is evidence"):
        report("ev/seized.pdf")
    assert hash_file(evidence) == before


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_report_never_replaces_its_own_case(case, report, tmp_path, link):
    link(tmp_path / "r.pdf", case.path)
    with pytest.raises(Problem, match="never overwritten"):
        report("r.pdf")
    assert kind_of(case.path) == "case"


@pytest.mark.parametrize("stored", [False, True])
def test_case_on_read_only_media_is_reported_on_and_left_alone(case, tmp_path, stored):
    disc = tmp_path / "disc"
    disc.mkdir()
    if stored:
        shutil.copy(ROOT / "tests" / "fixtures" / "case-1.ganscope", disc / "a.ganscope")
    else:
        portrait().save(tmp_path / "a.png")
        file_records(case, [record_of(tmp_path / "a.png", likeness=None)])
        case.copy_to(disc / "a.ganscope")
    before = hash_file(disc / "a.ganscope")
    (disc / "a.ganscope").chmod(0o444)
    disc.chmod(0o555)
    # Root may write anywhere, until it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    call = [*as_user, *COMMAND, "report", disc / "a.ganscope", "--out", tmp_path / "r.json", "--lab", "Lab 7"]
    result = subprocess.run(call, capture_output=True, text=True, check=False)
    assert (result.returncode, "read-only" in result.stderr) == (0, True), result.stderr
    written = json.loads((tmp_path / "r.json").read_text())
    assert (written["lab"], Path(written["items"][0]["path"]).name) == ("Lab 7", "a.png")
    assert (list(disc.iterdir()), hash_file(disc / "a.ganscope")) == ([disc / "a.ganscope"], before)


def test_matplotlibrc_among_the_evidence_is_not_obeyed(ganscope, case, rows, tmp_path):
    (tmp_path / "matplotlibrc").write_bytes(b"\xff\xfe not UTF-8")
    ganscope("report", case.path, "--out", "r.pdf", "--sections", "files", cwd=tmp_path)
    assert kind_of(tmp_path / "r.pdf") == "report"
