import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.app.casework import database
from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import relink, verify_case
from ganscope.app.casework.rows import Filter, Row, sorted_rows
from ganscope.engines.jobs.progress import finish
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from tests.conftest import ROOT
from tests.pictures import photo


class NoPool:
    size, crashes = 1, ()

    def submit(self, *_):
        raise AssertionError("Nothing should be left to analyse.")


def test_second_run_does_only_what_is_missing(scan_into, folder):
    first = scan_into()
    os.utime(folder / "000.png")
    assert scan_into(pool=NoPool()) == first


def test_results_of_other_models_are_kept_but_never_current(scan_into, case, settings):
    scan_into()
    other = Settings.current(["spectrum"], [ROOT / "tests" / "fixtures" / "model-1.safetensors"])
    assert {row.outcome for row in case.rows(other.key)} == {"waiting"}
    assert {record.models[0].sha256 for record in scan_into(other)} == {other.used[0].sha256}
    assert case.settings().key == other.key
    scan_into(pool=NoPool())
    assert case.settings().key == settings.key


def test_changed_file_is_flagged_and_keeps_its_note_apart_from_the_new_content(scan_into, case, folder, settings):
    before = scan_into()[0]
    case.set_note(case.rows(settings.key)[0], "the original")
    times = (folder / "000.png").stat()
    photo().save(folder / "000.png")
    os.utime(folder / "000.png", ns=(times.st_atime_ns, times.st_mtime_ns))
    after = scan_into()[0]
    old, *_, new = case.rows(settings.key)
    assert (old.integrity, old.sha256, old.note, old.score) == ("changed", before.sha256, "the original", before.score)
    assert (new.integrity, new.sha256, new.note) == ("ok", after.sha256, "")


def test_moved_files_are_flagged_and_relinked_by_hash(scan_into, case, folder, settings, tmp_path):
    scan_into()
    moved = folder.rename(tmp_path / "moved")
    (moved / "001.png").rename(moved / "renamed.png")
    (moved / "002.png").write_bytes(b"something else")
    assert finish(verify_case(case.path)) == "0 intact, 0 changed, 5 missing. The log's chain is whole."
    assert finish(relink(case.path, [str(moved)])).startswith("4 of 5")
    rows = case.rows(settings.key)
    assert [row.integrity for row in rows] == ["ok", "ok", "missing", "ok", "ok"]
    assert rows[1].path == str(moved / "renamed.png")
    assert all(row.judged for row in rows)


def test_log_is_append_only(case):
    case.set_details(examiner="E1")
    with closing(sqlite3.connect(case.path)) as connection:
        for statement in ("DELETE FROM log", "UPDATE log SET detail = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(statement)
    assert [(entry.examiner, entry.action) for entry in case.log_entries()] == [("E1", "Set the examiner")]


@given(st.text())
def test_any_note_is_stored_as_it_is(case, note):
    (id,) = case.add_files([os.fsdecode(b"/x/\xff'; DROP TABLE files; --.png")])
    case.set_note(case.rows("", ids=[id])[0], note)
    assert case.rows("")[0].note == note


def test_closed_case_is_one_file(tmp_path):
    with Case(tmp_path / "b.ganscope", create=True) as case:
        case.log("Anything")
    assert [path.name for path in tmp_path.iterdir()] == ["b.ganscope"]


def test_a_stored_case_of_format_1_opens_whole(tmp_path):
    with Case(shutil.copy(ROOT / "tests" / "fixtures" / "case-1.ganscope", tmp_path / "c.ganscope")) as case:
        key = case.settings().key
        face, broken = case.rows(key)
        assert (case.detail("case_id"), case.detail("examiner")) == ("FIXTURE-1", "Examiner")
        assert (face.review, face.note, broken.outcome) == ("dismissed", "A note, 注", "error")
        record = case.record(face.id, key)
        assert (record.sha256, record.score, len(record.faces[0].landmarks)) == (face.sha256, face.score, 68)
        assert [entry.action for entry in case.log_entries()][-2:] == ["Wrote a note", "Upgraded the case"]


def test_locked_case_says_so_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with Case(tmp_path / "b.ganscope", create=True) as case, closing(sqlite3.connect(case.path)) as other:
        case.log("Before")
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Problem, match="locked by another program"):
            case.log("During")
        other.rollback()
        case.log("After")
        assert [entry.action for entry in case.log_entries()] == ["Before", "After"]


def test_full_disk_says_so_and_keeps_what_was_committed(case):
    case.log("Before")
    case.database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(Problem, match="disk is full"):
        case.log("Large", "x" * 1_000_000)
    assert [entry.action for entry in case.log_entries()] == ["Before"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:60] + (9).to_bytes(4) + content[64:], "newer GANscope"),
        (lambda content: content[:68] + bytes(4) + content[72:], "not a GANscope case"),
        (lambda content: content[:5000], "damaged"),
        (lambda _: b"A photo that was given as --case by mistake. " * 9, "not a GANscope case"),
    ],
)
def test_unusable_case_is_refused_and_left_untouched(tmp_path, damage, cause):
    path, content = tmp_path / "c.ganscope", damage((ROOT / "tests" / "fixtures" / "case-1.ganscope").read_bytes())
    path.write_bytes(content)
    with pytest.raises(Problem, match=cause), Case(path, create=True) as case:
        case.rows("")
    assert path.read_bytes() == content


@given(st.lists(st.none() | st.floats(0, 1)), st.booleans())
def test_sorting_loses_no_row_and_puts_unscored_ones_last(scores, descending):
    rows = [Row(id, f"/{id}", score=score) for id, score in enumerate(scores)]
    known = sorted((score for score in scores if score is not None), reverse=descending)
    assert [row.score for row in sorted_rows(rows, "score", descending)] == known + [None] * scores.count(None)


def test_filters_combine():
    rows = [
        Row(1, "/a/Cat.png", outcome="inconclusive", scores={"landmarks": 0.9}),
        Row(2, "/a/dog.png", review="confirmed", note="a cat?"),
    ]
    chosen = [Filter("CAT"), Filter("cat", "inconclusive"), Filter(review=""), Filter(engine="landmarks", least=0.95)]
    assert [[row.id for row in one.apply(rows)] for one in chosen] == [[1, 2], [1], [1], []]
