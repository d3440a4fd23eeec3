import os
import shutil
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.engines.files import displayable, printable
from ganscope.engines.outputs import claim_folder, guard_output, kind_of, writing_output
from ganscope.engines.problems import Problem
from tests.conftest import ROOT

REPORT = b"<!doctype html>\n<html><head><title>GANscope report 7</title>"
PDF = (
    b"%PDF-1.4\n<< /Creator (GANscope) /Title (GANscope report) >>\n<< /Prev 12 0 R >>\ntrailer << /Size 9 >>\n%%EOF\n"
)


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "ev").mkdir()
    (tmp_path / "ev" / "r.html").write_bytes(REPORT)
    return tmp_path / "ev" / "r.html"


def test_stored_cases_and_models_are_known_by_content_under_any_name(tmp_path):
    stored = {"case": ["tests/fixtures/*.ganscope"], "model": ["tests/fixtures/model-*", "resources/models/fusion.*"]}
    for kind, patterns in stored.items():
        files = [file for pattern in patterns for file in ROOT.glob(pattern)]
        assert {kind_of(shutil.copy(file, tmp_path / "x.jpg")) for file in files} == {kind}


def test_earlier_output_of_the_same_kind_is_replaced_through_its_link(earlier, tmp_path):
    (tmp_path / "latest.html").symlink_to(earlier)
    with writing_output(tmp_path / "latest.html", "report") as partial:
        partial.write_bytes(b"new")
    assert earlier.read_bytes() == b"new"


@pytest.mark.parametrize("content", [b"", b"my notes", b"%PDF-1.4 a scan", REPORT.replace(b"report", b"evaluation")])
def test_any_other_file_is_kept(earlier, content):
    earlier.write_bytes(content)
    with pytest.raises(Problem, match="not a GANscope report"):
        guard_output(earlier, "report")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to("nowhere")])
def test_folder_pipe_or_broken_link_is_kept(tmp_path, make):
    make(tmp_path / "out")
    with pytest.raises(Problem, match="never overwritten"):
        guard_output(tmp_path / "out", "report")


def test_report_that_was_signed_since_is_kept(earlier):
    earlier.write_bytes(PDF)
    assert kind_of(earlier) == "report"
    earlier.write_bytes(PDF + b"<< /Type /Sig >>\ntrailer << /Prev 1234 >>\n%%EOF\n")
    assert kind_of(earlier) is None


def test_input_is_kept_under_each_of_its_names_though_it_is_an_earlier_output(earlier, tmp_path):
    (tmp_path / "link").symlink_to("ev")
    (tmp_path / "soft.html").symlink_to(earlier)
    (tmp_path / "hard.html").hardlink_to(earlier)
    names = [earlier, *(tmp_path / name for name in ("link/r.html", "soft.html", "hard.html", "link/../ev/r.html"))]
    for target in names:
        for source in (*names, tmp_path / "link"):
            with pytest.raises(Problem, match="evidence or another input"):
                guard_output(target, "report", [source])


def test_name_of_an_absent_input_stays_free(earlier, tmp_path):
    (tmp_path / "link").symlink_to("ev")
    guard_output(tmp_path / "ev" / "new.html", "report", [tmp_path / "ev", tmp_path / "new.html"])
    with pytest.raises(Problem, match="evidence"):
        guard_output(tmp_path / "ev" / "gone.html", "report", [tmp_path / "link" / "gone.html"])


def test_file_that_takes_the_name_meanwhile_is_kept(tmp_path):
    with pytest.raises(Problem, match="never overwritten"), writing_output(tmp_path / "r.html", "report") as partial:
        partial.write_bytes(REPORT)
        (tmp_path / "r.html").write_text("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_only_our_own_working_folder_is_claimed_again(earlier, tmp_path):
    claim_folder(tmp_path / "m.work")
    claim_folder(tmp_path / "m.work")
    with pytest.raises(Problem, match="not a GANscope working folder"):
        claim_folder(earlier.parent)


@pytest.mark.parametrize(
    "text", ["صورة.png", "תמונה\u200f.png", "می\u200cخواهم", "写真\u30001", "👩\u200d👩\u200d👧 ❤\ufe0f", "a\\b"]
)
def test_every_script_is_displayed_as_it_is(text):
    assert displayable(text) == text


def test_deceptive_characters_are_spelt_out():
    assert displayable("a\u202egnp.exe\x1b[2J\n\x85\udce9\ud800") == r"a\u202egnp.exe\x1b[2J\n\u0085\xe9\ud800"
    assert displayable("one\r\ntwo\x07", keep_lines=True) == "one\ntwo\\x07"


@given(st.text(st.characters(max_codepoint=0x2070) | st.characters(categories=["Cs"])))
def test_displayed_text_is_valid_unicode_without_controls(text):
    shown = displayable(text)
    assert not {unicodedata.category(character) for character in shown} & {"Cc", "Cs", "Zl", "Zp"}
    assert displayable(shown) == shown


def test_bytes_that_are_not_utf8_are_stored_as_escapes():
    assert printable(os.fsdecode(b"Ren\xe9 M\xc3\xbcller")) == r"Ren\xe9 Müller"
