import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ganscope.app.casework import integrity, places
from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import admit, relink, verify_case, warnings_for
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings
from tests.cases import actions, case_settings, fill, make_files, result_of, rows_of, store, without_root


@pytest.fixture
def evidence(tmp_path):
    return make_files(tmp_path / "ev")


def states(rows):
    return [row.integrity for row in rows]


def test_path_through_a_link_and_up_names_the_file_that_the_system_opens(case, tmp_path, monkeypatch):
    make_files(tmp_path, ["p.png", "x/p.png", "x/y/q.png"])
    (tmp_path / "l").symlink_to("x/y")
    monkeypatch.chdir(tmp_path)
    rows = fill(case, "p.png", "l/../p.png", "l/q.png")
    assert [row.path for row in rows] == [str(tmp_path / name) for name in ("p.png", "x/p.png", "l/q.png")]
    assert rows[1].sha256 == hash_file("x/p.png")
    assert [case.ids_of(path) for path in ("l/../p.png", "x/y/q.png")] == [[rows[1].id], [rows[2].id]]


def test_changed_file_keeps_its_note_apart_and_has_its_row_again_when_changed_back(case, evidence):
    file = evidence / "a.png"
    case.marks.set_note(fill(case, file), "the original")
    content, times = file.read_bytes(), file.stat()
    file.write_bytes(content.upper())
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    old, new = fill(case, file)
    assert [(row.integrity, row.note) for row in (old, new)] == [("changed", "the original"), ("ok", "")]
    assert new.sha256 == hash_file(file) != old.sha256
    file.write_bytes(content)
    assert states(fill(case, file)) == ["ok", "changed"]
    assert admit(case, [str(file)], "")[0].id == old.id


def test_file_that_was_empty_for_a_while_is_listed_once(case, evidence):
    file = evidence / "a.png"
    before, content = fill(case, file), file.read_bytes()
    file.write_bytes(b"")
    assert [(row.integrity, row.outcome) for row in fill(case, file)] == [("changed", "inconclusive"), ("ok", "error")]
    file.write_bytes(content)
    assert [(row.id, row.integrity) for row in fill(case, file)] == [(before[0].id, "ok")]


def test_timeout_neither_flags_a_present_file_nor_replaces_its_verdict(case, evidence):
    (row,) = fill(case, evidence / "a.png")
    timeout, other = Record(path=row.path, status="error", error="It timed out."), Settings.current(device="cpu")
    store(case, row, timeout)
    store(case, row, timeout, settings=other)
    assert case.rows(case_settings().key) == [row]
    assert [(one.integrity, one.error) for one in case.rows(other.key)] == [("ok", "It timed out.")]
    assert not [action for action in actions(case) if action.startswith("Found")]


def test_result_of_other_bytes_is_not_given_to_a_row(case, evidence):
    (row,) = fill(case, evidence / "a.png")
    (evidence / "a.png").write_text("other")
    store(case, row, result_of(row.path, verdict="likely_generated"))
    assert [(one.integrity, one.outcome) for one in rows_of(case)] == [("changed", "inconclusive")]


@without_root
def test_unreadable_file_is_not_called_changed_and_is_listed_once_afterwards(folder):
    evidence = make_files(folder / "ev", ["a.png"])
    with Case(folder / "a.ganscope", create=True) as case:
        fill(case, evidence)
        (evidence / "a.png").chmod(0)
        assert states(fill(case, evidence)) == ["unreadable"]
        assert finish(verify_case(case.path)).startswith("0 intact, 0 changed, 0 missing, 1 unreadable.")
        (evidence / "a.png").chmod(0o644)
        assert states(fill(case, evidence)) == ["ok"]
        found = [action for action in actions(case) if action.startswith("Found")]
        assert found == ["Found the file unreadable", "Found the file intact"]


@without_root
def test_folder_keeps_its_error_row_only_while_it_is_locked(folder):
    evidence = make_files(folder / "ev", ["locked/a.png"])
    (evidence / "empty").mkdir(0)
    (evidence / "locked").chmod(0)
    with Case(folder / "a.ganscope", create=True) as case:
        assert [row.id for row in fill(case, evidence)] == [row.id for row in fill(case, evidence)] == [1, 2]
        for name in ("empty", "locked"):
            (evidence / name).chmod(0o755)
        assert [(row.name, row.judged) for row in fill(case, evidence)] == [("a.png", True)]


@pytest.mark.parametrize(("platform", "tick", "hashed"), [("linux", 1, 0), ("win32", 1, 3), ("linux", 10**7, 3)])
def test_hash_is_skipped_only_where_the_system_shows_a_file_untouched(
    case, evidence, monkeypatch, platform, tick, hashed
):
    def stat(path):
        return SimpleNamespace(st_size=9, st_mode=0o100644, st_mtime_ns=5, st_ctime_ns=7 * tick, st_ino=1)

    monkeypatch.setattr(places, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(places, "Path", lambda path: SimpleNamespace(stat=lambda: stat(path)))
    fill(case, evidence)
    calls = []
    monkeypatch.setattr(integrity, "hash_or_none", lambda path: calls.append(path) or hash_file(path))
    assert (states(fill(case, evidence)), len(calls)) == (["ok"] * 3, hashed)


def test_moved_files_are_warned_of_and_relinked_by_hash_with_their_items(case, evidence, tmp_path):
    fill(case, make_files(evidence, ["o.zip"]))
    assert warnings_for(case) == []
    moved = evidence.rename(tmp_path / "moved")
    (moved / "b.png").rename(moved / "renamed.png")
    (moved / "c.png").write_text("something else")
    assert warnings_for(case)[0].startswith("This case's files are no longer where they were")
    assert finish(verify_case(case.path)) == "0 intact, 0 changed, 4 missing. The log's chain is whole."
    assert states(rows_of(case)) == ["missing"] * 7
    assert finish(relink(case.path, [str(moved)])).startswith("3 of 4")
    rows = rows_of(case)
    assert states(rows) == ["ok", "ok", "missing", "ok", "ok", "ok", "ok"]
    assert [rows[1].path, rows[4].path] == [str(moved / "renamed.png"), f"{moved}/o.zip!/d/x.jpg"]
    assert warnings_for(case)[0].startswith("Some of")


def test_identical_files_keep_their_own_names_when_relinked(case, evidence, tmp_path):
    for name in ("b.png", "c.png"):
        shutil.copy(evidence / "a.png", evidence / name)
    fill(case, evidence)
    moved = evidence.rename(tmp_path / "moved")
    (moved / "c.png").rename(moved / "0.png")
    finish(relink(case.path, [str(moved)]))
    assert [row.name for row in rows_of(case)] == ["a.png", "b.png", "0.png"]


def test_reuse_of_another_devices_results_is_said(case, evidence):
    fill(case, evidence, device="CUDA (A card)")
    assert "computed on CUDA (A card) are reused for 3" in warnings_for(case, case_settings())[0]
    assert warnings_for(case, replace(case_settings(), device="cuda")) == []


def worked_on(folder):
    with Case(folder / "cases" / "a.ganscope", create=True) as case:
        fill(case, make_files(folder / "ev", ["a.png", "o.zip"]))
    return case.path


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_case_moved_or_copied_with_its_evidence_needs_no_relink(tmp_path, move):
    worked_on(tmp_path / "old")
    move(tmp_path / "old", tmp_path / "new")
    with Case(tmp_path / "new" / "cases" / "a.ganscope") as case:
        rows = fill(case, tmp_path / "new" / "ev")
        assert (states(rows), warnings_for(case)) == (["ok"] * 5, [])
        assert {row.file_path for row in rows} == {str(tmp_path / "new" / "ev" / name) for name in ("a.png", "o.zip")}
        assert actions(case).count("Followed the evidence") == 1


def test_case_moved_alone_does_not_adopt_other_files_of_the_same_names(tmp_path):
    path = worked_on(tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    for file in (tmp_path / "new" / "ev").iterdir():
        file.write_bytes(file.read_bytes().upper())
    with Case(path) as before, Case(tmp_path / "new" / "cases" / "a.ganscope") as after:
        assert rows_of(after) == rows_of(before)


def test_case_saved_elsewhere_moves_with_its_evidence_from_there(tmp_path):
    with Case(worked_on(tmp_path / "old")) as case:
        case.copy_to(tmp_path / "old" / "saved.ganscope")
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert finish(verify_case(tmp_path / "new" / "saved.ganscope")).startswith("2 intact")


def test_case_from_windows_follows_its_evidence(tmp_path):
    with Case(worked_on(tmp_path)) as case, case.transaction():
        for row in rows_of(case):
            stored = rf"D:\work\ev\{os.path.basename(row.file_path)}".encode()  # noqa: PTH119
            case.database.rows("UPDATE files SET path = ? WHERE id = ?", [stored, row.id])
        places.remember_folder(case.database, r"D:\work\cases")
    assert finish(verify_case(case.path)).startswith("2 intact")


@without_root
def test_case_with_its_evidence_on_read_only_media_verifies(folder):
    worked_on(folder / "old")
    path = shutil.move(folder / "old", folder / "disc") / "cases" / "a.ganscope"
    before = path.read_bytes()
    path.parent.chmod(0o555)
    assert finish(verify_case(path)).startswith("2 intact")
    assert path.read_bytes() == before
