import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ganscope.app.casework import database
from ganscope.app.casework.case import Case
from ganscope.app.casework.database import Incomplete
from ganscope.app.casework.integrity import admit, warnings_for
from ganscope.app.casework.rows import Filter, Row, nested, sorted_rows
from ganscope.engines.media.claims import Credentials, Provenance
from ganscope.engines.outputs import guard_output
from ganscope.engines.problems import Problem, SystemFailure
from ganscope.engines.record import EngineResult, Parent
from ganscope.engines.settings import Settings
from tests.cases import actions, case_settings, fill, forked, make_files, result_of, rows_of, store, without_root
from tests.conftest import ROOT


def test_row_has_any_engines_score_and_its_badges(case, tmp_path):
    folder = make_files(tmp_path / "ev", ["a.png"])
    shutil.copy(folder / "a.png", folder / "b.png")
    provenance = Provenance(declares_ai=True, c2pa=Credentials("tampered"))
    row, _ = fill(case, folder, verdict="likely_generated", threshold=0.9, width=4, height=3, provenance=provenance)
    assert (row.scores, row.width, row.height, row.copies) == ({"toy": 0.25}, 4, 3, 1)
    assert (row.declared, row.rests_on_declaration, row.tampered, row.video) == (True, True, True, False)
    assert case.rows(case_settings().key, ids=[row.id]) == [row]


def test_results_of_two_settings_are_never_mixed(case, tmp_path):
    (row,) = fill(case, make_files(tmp_path / "ev", ["a.png"]))
    quick, full = case_settings(), Settings.current(device="cpu")
    assert [(one.outcome, one.scores) for one in case.rows(full.key)] == [("waiting", {})]
    assert [(one.preliminary, one.scores) for one in case.rows(full.key, quick.key)] == [(True, {"toy": 0.25})]
    store(case, row, result_of(row.path, engines=[EngineResult("other", 0.75, "")]), settings=full)
    assert [(one.preliminary, one.scores) for one in case.rows(full.key, quick.key)] == [(False, {"other": 0.75})]
    assert (case.settings().key, case.rows(quick.key)[0].scores) == (full.key, {"toy": 0.25})


def test_record_comes_back_whole_with_its_likeness(case, tmp_path):
    (row,) = fill(case, make_files(tmp_path / "ev", ["a.png"]), likeness="abc")
    key = case_settings().key
    assert case.record(row.id, key) == case.record_of_content(row.sha256, key) == result_of(row.path, likeness="abc")
    assert list(case.likenesses()) == [(row.id, "abc")]


def test_items_are_rows_under_their_parents(case, tmp_path):
    outer, picture, inner, page = fill(case, make_files(tmp_path / "ev", ["o.zip"]))
    assert [(row.parent, row.outer) for row in (picture, page)] == [(outer.id, outer.id), (inner.id, outer.id)]
    assert (page.path, page.name) == (f"{outer.path}!/in.pdf!/page 1", "page 1")
    assert (page.file_path, page.file_sha256) == (outer.path, outer.sha256)
    assert case.ids_of(page.path) == [page.id]
    assert case.ids_of(outer.path) == [outer.id, picture.id, inner.id, page.id]
    last = case.records(outer.id, case_settings().key, "o.zip")[-1]
    assert (last.path, last.parent) == ("o.zip!/in.pdf!/page 1", Parent("o.zip!/in.pdf", inner.sha256))


def test_items_keep_their_rows_and_notes_when_analysed_again(case, tmp_path):
    outer, picture, *_ = fill(case, make_files(tmp_path / "ev", ["o.zip"]))
    case.marks.set_note([picture], "this one")
    own, *items = case.records(outer.id, case_settings().key)
    store(case, outer, own, [replace(items[0], verdict="likely_generated")])
    assert [(row.outcome, row.note) for row in rows_of(case)[1:3]] == [("likely_generated", "this one"), ("error", "")]
    assert len(case.records(outer.id, case_settings().key)) == 2


def test_case_never_lists_itself_and_no_output_replaces_it_or_its_evidence(tmp_path):
    folder = make_files(tmp_path / "ev", ["a.png"])
    shutil.copy(ROOT / "tests" / "fixtures" / "case-1.ganscope", folder / "seized.ganscope")
    (tmp_path / "link").symlink_to("ev")
    with Case(folder / "own.ganscope", create=True) as case:
        (folder / "hard").hardlink_to(case.path)
        rows = fill(case, tmp_path / "link")
        assert [row.name for row in rows] == ["a.png", "seized.ganscope"]
        case.marks.remove(rows)
        for name in ("seized.ganscope", "own.ganscope", "hard", "own.ganscope-journal"):
            with pytest.raises(Problem, match="never overwritten"):
                guard_output(folder / name, "case", case.protected_paths())
        with pytest.raises(Problem, match="never overwritten"):
            case.copy_to(folder / "seized.ganscope")


def test_case_that_another_scan_created_meanwhile_is_not_replaced(case, monkeypatch):
    case.log("First")
    case.close()
    monkeypatch.setattr(os.path, "lexists", lambda _: False)
    with Case(case.path, create=True) as second:
        assert actions(second) == ["First"]


def test_case_is_not_written_over_one_that_is_open(case, tmp_path):
    with Case(tmp_path / "other.ganscope", create=True) as other:
        other.log("Anything")
        with pytest.raises(Problem, match="-wal exists"):
            case.copy_to(other.path)


def test_closed_case_is_one_plain_file_whoever_closes_last(tmp_path):
    with Case(tmp_path / "b.ganscope", create=True) as reader, Case(reader.path) as writer:
        writer.log("Anything")
        assert actions(reader) == ["Anything"]
    assert [path.name for path in tmp_path.iterdir()] == ["b.ganscope"]
    with closing(sqlite3.connect(reader.path)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def crash_after_filling(folder):
    def work():
        case = Case(folder / "a.ganscope", create=True)
        fill(case, make_files(folder / "ev"))
        os.kill(os.getpid(), signal.SIGKILL)

    forked(work).join()
    return folder / "a.ganscope"


@pytest.mark.parametrize("checkpoint_bytes", [1, 1 << 30])
def test_copy_without_its_wal_is_incomplete_and_untouched_until_that_is_accepted(
    tmp_path, monkeypatch, checkpoint_bytes
):
    monkeypatch.setattr(database, "_CHECKPOINT_BYTES", checkpoint_bytes)
    crashed = crash_after_filling(tmp_path)
    copy = shutil.copy(crashed, tmp_path / "copy.ganscope")
    with pytest.raises(Incomplete, match=r"incomplete.*copy\.ganscope-wal"):
        Case(copy)
    assert copy.read_bytes() == crashed.read_bytes()
    Case(copy, accept_loss=True).close()
    with Case(copy) as case, Case(crashed) as whole:
        assert "incomplete" in warnings_for(case)[0]
        assert "Opened an incomplete case" in actions(case)
        assert ([row.judged for row in rows_of(whole)], warnings_for(whole)) == ([True] * 3, [])


def test_crashed_case_that_another_program_recovered_is_complete(tmp_path):
    crashed = crash_after_filling(tmp_path)
    with closing(sqlite3.connect(crashed)) as connection:
        connection.execute("PRAGMA integrity_check")
    with Case(crashed) as case:
        assert len(rows_of(case)) == 3


@without_root
def test_crashed_case_on_read_only_media_opens_whole_and_is_not_changed(folder):
    crashed = crash_after_filling(folder)
    before = {path: path.read_bytes() for path in folder.glob("a.*")}
    folder.chmod(0o555)
    with Case(crashed) as case:
        assert (len(rows_of(case)), case.writable) == (3, False)
        with pytest.raises(Problem, match="read-only"):
            case.marks.set_note(rows_of(case), "lost")
    assert {path: path.read_bytes() for path in folder.glob("a.*")} == before


def test_locked_case_says_so_and_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with Case(tmp_path / "b.ganscope", create=True) as case, closing(sqlite3.connect(case.path)) as other:
        case.log("Before")
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Problem, match="locked by another program"):
            case.log("During")
        other.rollback()
        case.log("After")
        assert actions(case) == ["Before", "After"]


def test_full_disk_is_a_system_failure_and_keeps_what_was_committed(case):
    case.log("Before")
    case.database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(SystemFailure, match="disk is full"):
        case.log("Large", "x" * 1_000_000)
    assert (actions(case), case.log_fault()) == (["Before"], None)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:60] + (9).to_bytes(4) + content[64:], "newer GANscope"),
        (lambda content: content[:68] + bytes(4) + content[72:], "not a GANscope case"),
        (lambda content: content[:5000], "damaged"),
        (lambda _: b"A photo that was given as --case by mistake. " * 9, "not a GANscope case"),
        (lambda _: b"", "not a GANscope case"),
    ],
)
def test_unusable_case_is_refused_and_left_untouched(tmp_path, damage, cause):
    path, content = tmp_path / "c.ganscope", damage((ROOT / "tests" / "fixtures" / "case-1.ganscope").read_bytes())
    path.write_bytes(content)
    with pytest.raises(Problem, match=cause), Case(path, create=True) as case:
        case.rows("")
    assert path.read_bytes() == content


def test_another_programs_database_keeps_its_wal(tmp_path):
    (tmp_path / "seized").mkdir()
    with closing(sqlite3.connect(tmp_path / "chat.db")) as chat:
        chat.executescript("PRAGMA journal_mode = WAL; CREATE TABLE messages (text)")
        before = {shutil.copy(path, tmp_path / "seized"): path.read_bytes() for path in tmp_path.glob("chat.db*")}
    with pytest.raises(Problem, match="not a GANscope case"):
        Case(tmp_path / "seized" / "chat.db", create=True)
    assert {str(path): path.read_bytes() for path in (tmp_path / "seized").iterdir()} == before


def test_any_path_is_stored_as_it_is(case):
    path = os.fsdecode(b"/x/\xff'; DROP TABLE files; --\x1b.png")
    (row,) = admit(case, [path], "")
    assert (row.path, row.name) == (path, r"\xff'; DROP TABLE files; --\x1b.png")


@given(st.lists(st.none() | st.floats(0, 1)), st.booleans())
def test_sorting_loses_no_row_and_puts_unscored_ones_last(scores, descending):
    rows = [Row(id, "", score=score, scores={} if score is None else {"toy": score}) for id, score in enumerate(scores)]
    known = sorted((score for score in scores if score is not None), reverse=descending)
    for field in ("score", "toy"):
        assert [row.score for row in sorted_rows(rows, field, descending)] == known + [None] * scores.count(None)


def test_filters_combine():
    rows = [
        Row(1, "/a/Cat.png", outcome="inconclusive", scores={"toy": 0.9}, source="@ring"),
        Row(2, "/a/dog.png", finding="generated", note="a cat?", tags=("Ring",), integrity="missing"),
    ]
    expected = {
        Filter("CAT"): [1, 2],
        Filter("ring"): [1, 2],
        Filter("cat", "inconclusive"): [1],
        Filter(finding=""): [1],
        Filter(tag="Ring", integrity="missing"): [2],
        Filter(engine="toy"): [1],
        Filter(engine="toy", least=0.95): [],
    }
    assert {one: [row.id for row in one.apply(rows)] for one in expected} == expected


def test_nesting_keeps_the_order_and_an_item_whose_parent_is_filtered_out():
    rows = [Row(id, "", parent=parent) for id, parent in [(4, 3), (2, None), (5, 1), (1, None), (3, 1), (7, 6)]]
    assert [row.id for row in nested(rows)] == [2, 1, 5, 3, 4, 7]
