import os
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.app.casework.case import Case
from ganscope.engines.record import Region
from tests.cases import actions, case_settings, fill, make_files, result_of, rows_of, store

REGION = Region("area", (1, 2, 30, 40), score=0.99, verdict="likely_generated")
CHANGES = [
    lambda marks, rows: marks.set_finding(rows, "generated"),
    lambda marks, rows: marks.set_finding(rows, ""),
    lambda marks, rows: marks.add_tags(rows, ["ring", "b"]),
    lambda marks, rows: marks.remove_tags(rows, ["ring"]),
    lambda marks, rows: marks.set_source(rows, "@account"),
    lambda marks, rows: marks.set_note(rows, "a note"),
    lambda marks, rows: marks.remove(rows),
    lambda marks, rows: marks.keep_region(rows[0], REGION, "key"),
    lambda marks, rows: [id for kept in marks.kept_regions(rows[0].id)[:1] for id in marks.drop_region(rows[0], kept)],
]


@pytest.fixture
def rows(case, tmp_path):
    return fill(case, make_files(tmp_path / "ev", ["a.png", "b.png", "o.zip"]))


@given(st.lists(st.tuples(st.sampled_from(CHANGES), st.sets(st.integers(0, 5), min_size=1)), max_size=12))
def test_each_change_is_logged_once_and_undone_exactly(case, rows, changes):
    def state():
        return rows_of(case), [case.marks.kept_regions(row.id) for row in rows]

    history = []
    for change, chosen in changes:
        before, entries = state(), len(actions(case))
        if change(case.marks, [rows[position] for position in chosen]):
            history.append(before)
            assert actions(case)[entries:] == [case.marks.next_undo]
        else:
            assert (state(), len(actions(case))) == (before, entries)
    while history:
        undone = case.marks.undo()
        assert (state(), actions(case)[-1]) == (history.pop(), f"Undid: {undone.description}")
    assert (case.marks.undo(), case.log_fault()) == (None, None)


def test_tags_and_a_source_are_set_on_many_files_and_items_at_once(case, rows):
    case.marks.add_tags(rows[1:], [" ring ", "a", ""])
    case.marks.set_source(rows[1:], "@one")
    assert [(row.tags, row.source) for row in rows_of(case)] == [((), "")] + [(("a", "ring"), "@one")] * 5
    assert case.marks.all_tags() == ["a", "ring"]
    assert list(case.log_entries())[-1].detail.splitlines() == [row.path for row in rows[1:]]


@pytest.mark.parametrize(
    ("verdict", "reviews"),
    [
        ("likely_generated", ["confirmed", "dismissed", "to_check"]),
        ("no_artifacts_found", ["dismissed", "confirmed", "to_check"]),
        ("inconclusive", ["", "", "to_check"]),
    ],
)
def test_review_answers_the_verdict_that_was_on_show(case, tmp_path, verdict, reviews):
    case.set_details(examiner="E1")
    rows = fill(case, make_files(tmp_path / "ev"), verdict=verdict)
    for row, finding in zip(rows, ("generated", "not_generated", "undecided"), strict=True):
        case.marks.set_finding([row], finding)
    assert [(row.review, row.finding_by) for row in case.rows("other models")] == [(review, "E1") for review in reviews]


def test_removal_takes_the_items_and_is_logged_and_adding_again_brings_the_work_back(case, rows, tmp_path):
    outer = rows[2]
    case.marks.set_note([rows[3]], "kept")
    case.marks.remove([outer])
    assert rows_of(case) == rows[:2]
    assert list(case.log_entries())[-1].detail == f"{outer.path} (SHA-256 {outer.sha256})"
    assert store(case, outer, result_of(outer.path)) == []
    assert [row.note for row in fill(case, tmp_path / "ev")] == ["", "", "", "kept", "", ""]


def test_kept_region_outlasts_the_window(case, rows):
    case.set_details(examiner="E1")
    case.marks.keep_region(rows[3], REGION, case_settings().key)
    with Case(case.path) as again:
        (kept,) = again.marks.kept_regions(rows[3].id)
    assert (kept.region, kept.examiner, kept.settings) == (REGION, "E1", case_settings().key)


@given(st.text())
def test_any_note_is_stored_as_it_is(case, rows, note):
    case.marks.set_note(rows[:1], note)
    assert (rows_of(case)[0].note, case.log_fault()) == (note, None)


def test_examiner_whose_name_is_not_utf8_is_kept_byte_for_byte(case):
    case.set_details(case_id="7", examiner=os.fsdecode(b"Ren\xe9"))
    assert {entry.examiner for entry in case.log_entries()} == {case.detail("examiner")} == {r"Ren\xe9"}


def test_work_under_another_account_is_not_put_down_to_the_last_examiner(case, monkeypatch):
    monkeypatch.setenv("LOGNAME", "first")
    case.set_details(examiner="E1")
    assert case.other_account() is None
    monkeypatch.setenv("LOGNAME", "second")
    assert case.other_account().startswith("first@")
    case.log("Unasked")
    case.set_details(examiner="E1")
    assert case.other_account() is None
    by = [(entry.examiner, entry.account.partition("@")[0]) for entry in case.log_entries()]
    assert by == [("E1", "first"), ("", "second"), ("E1", "second")]


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("UPDATE log SET examiner = 'someone else' WHERE id = 2", "breaks at entry 2"),
        ("UPDATE log SET action = 'Tw', detail = 'o' WHERE id = 2", "breaks at entry 2"),
        ("DELETE FROM log WHERE id = 1", "breaks at entry 1"),
        ("UPDATE log SET id = 9 WHERE id = 2", "breaks at entry 2"),
        ("DELETE FROM log WHERE id = 3", "after number 2 are missing"),
    ],
)
def test_log_refuses_edits_and_its_chain_shows_those_that_are_forced(case, edit, fault):
    for action in ("One", "Two", "Three"):
        case.log(action)
    with closing(sqlite3.connect(case.path)) as connection:
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            connection.execute(edit)
        assert case.log_fault() is None
        connection.executescript(f"DROP TRIGGER log_keeps_entries; DROP TRIGGER log_keeps_wording; {edit}")
    assert fault in case.log_fault()
