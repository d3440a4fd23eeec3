"""Cases that users stored open whole."""

import hashlib
import json
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from ganscope.app.casework.case import Case
from ganscope.app.casework.database import Incomplete
from ganscope.app.casework.integrity import verify_case
from ganscope.engines.jobs.progress import finish
from tests.cases import actions, forked, make_files, rows_of, without_root
from tests.conftest import ROOT

FIXTURES = {version: (ROOT / "tests" / "fixtures" / f"case-{version}.ganscope").read_bytes() for version in (1, 2)}
MORE_FILES = """
    WITH RECURSIVE numbers (n) AS (SELECT 3 UNION SELECT n + 1 FROM numbers WHERE n < 200)
    INSERT INTO files SELECT n, CAST('/e/' || n AS BLOB), sha256, NULL, 'ok', 'to_check', n FROM numbers, files WHERE id = 1;
    INSERT INTO outcomes SELECT id, settings, outcome, score, spectrum, landmarks, backbone, error
        FROM files, outcomes WHERE file = 1 AND id > 2;
    INSERT INTO records SELECT id, settings, json FROM files, records WHERE file = 1 AND id > 2;
"""


def stored_case(folder, version=1, edits=""):
    path = folder / "c.ganscope"
    path.write_bytes(FIXTURES[version])
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(edits)
    return path


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0], list(connection.iterdump())


def assert_format_1_is_whole(case):
    face, broken = rows_of(case)
    assert (case.detail("case_id"), case.detail("examiner")) == ("FIXTURE-1", "Examiner")
    assert (face.review, face.finding_by, face.note) == ("dismissed", "Examiner", "A note, 注")
    assert (face.scores, face.score) == ({"spectrum": 0.498494, "landmarks": 0.449475, "backbone": 0.842276}, 0.589158)
    assert (broken.outcome, broken.error) == ("error", "The file is empty.")
    record = case.record(face.id, case.settings().key)
    assert (record.sha256, record.width, len(record.faces[0].landmarks)) == (face.sha256, face.width, 68)
    note = list(case.log_entries())[5]
    assert (note.time, note.examiner, note.detail) == (
        "2027-01-01T04:09:32+00:00",
        "Examiner",
        f"{face.path}: {face.note}",
    )
    assert case.log_fault() is None


def test_format_2_opens_whole(tmp_path):
    with Case(stored_case(tmp_path, 2)) as case:
        face, broken, archive, item = rows_of(case)
        assert [case.detail(name) for name in ("case_id", "lab", "account")] == [
            "FIXTURE-2",
            "A lab",
            "examiner@workstation",
        ]
        assert (face.finding, face.review, face.source, face.tags) == (
            "generated",
            "confirmed",
            "@account",
            ("ring", "注"),
        )
        assert (face.scores, broken.outcome) == (
            {"backbone": 0.999975, "landmarks": 0.634743, "spectrum": 1.0},
            "error",
        )
        assert (item.parent, item.member, item.finding, item.note) == (
            archive.id,
            "!/d/cat.png",
            "undecided",
            "A note, 注",
        )
        assert [kept.region.box for kept in case.marks.kept_regions(face.id)] == [(10, 20, 300, 310)]
        assert len(case.record(face.id, case.settings().key).faces[0].landmarks) == 68
        assert case.records(archive.id, case.settings().key)[1].parent.sha256 == archive.sha256
        assert [id for id, _ in case.likenesses()] == [face.id, item.id]
        assert (actions(case)[-1], case.log_fault()) == ("Removed from the case", None)


def test_log_can_be_checked_from_its_description_alone(tmp_path):
    link = ""
    with closing(sqlite3.connect(stored_case(tmp_path, 2))) as connection:
        for *fields, stored in connection.execute("SELECT time, examiner, account, action, detail, hash FROM log"):
            text = json.dumps([link, *fields], separators=(",", ":"), ensure_ascii=False)
            link = hashlib.sha256(text.encode()).hexdigest()
            assert link == stored
    assert link.startswith("04fc3ec0e419")


def test_format_1_migrates_whole_to_the_schema_of_a_new_case(tmp_path, case):
    with Case(stored_case(tmp_path)) as migrated:
        assert_format_1_is_whole(migrated)
        assert actions(migrated)[6:] == ["Upgraded the case"]
        schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
        assert migrated.database.rows(schema) == case.database.rows(schema)


@without_root
def test_format_1_opens_from_read_only_media_also_if_left_in_wal_mode(folder):
    for edits in ("", "PRAGMA journal_mode = WAL"):
        path = stored_case(folder, edits=edits)
        before = path.read_bytes()
        folder.chmod(0o555)
        with Case(path) as case:
            assert_format_1_is_whole(case)
            assert len(actions(case)) == 6
        assert (path.read_bytes(), list(folder.iterdir())) == (before, [path])
        folder.chmod(0o755)


def test_format_1_whose_work_was_all_in_a_lost_wal_is_incomplete(tmp_path):
    emptied = "DROP TRIGGER log_keeps_entries; DELETE FROM log; DELETE FROM files; PRAGMA journal_mode = WAL"
    with pytest.raises(Incomplete):
        Case(stored_case(tmp_path, edits=emptied))
    with Case(stored_case(tmp_path, edits="PRAGMA journal_mode = WAL")) as case:
        assert "may lack the work done last" in list(case.log_entries())[-1].detail


@pytest.mark.parametrize(
    ("review", "verdicts", "finding", "text"),
    [
        ("confirmed", ["likely_generated"], "generated", "Generated"),
        ("confirmed", ["no_artifacts_found"], "confirmed", "Agreed with “No artifacts found”"),
        ("confirmed", ["likely_generated", "inconclusive"], "confirmed", "Agreed with an earlier verdict"),
        ("dismissed", ["likely_generated"], "dismissed", "Disagreed with “Likely generated”"),
        ("dismissed", ["no_artifacts_found"], "dismissed", "Disagreed with “No artifacts found”"),
        ("to_check", ["inconclusive"], "to_check", "To check"),
    ],
)
def test_earlier_mark_claims_no_more_than_the_analyst_said(tmp_path, review, verdicts, finding, text):
    edits = f"UPDATE files SET review = '{review}'; DELETE FROM outcomes;" + "".join(
        f"INSERT INTO outcomes (file, settings, outcome) VALUES (1, '{verdict}', '{verdict}');" for verdict in verdicts
    )
    with Case(stored_case(tmp_path, edits=edits)) as case:
        row = case.rows("today's models")[0]
    assert (row.review, row.finding, row.finding_text) == (review, finding, text)


def test_format_1_that_moved_with_its_evidence_needs_no_relink(tmp_path):
    content = (make_files(tmp_path / "pictures") / "a.png").read_bytes()
    edits = f"""UPDATE files SET path = CAST('/gone/job/pictures/a.png' AS BLOB),
                sha256 = '{hashlib.sha256(content).hexdigest()}' WHERE id = 1"""
    assert finish(verify_case(stored_case(tmp_path, edits=edits))).startswith("1 intact")


def test_migration_killed_at_any_point_leaves_one_format_whole(tmp_path):
    def migrate_until(last_step):
        steps, connect = count(), sqlite3.connect

        def step(*_):
            if next(steps) == last_step:
                os.kill(os.getpid(), signal.SIGKILL)

        def watched(*arguments, **options):
            connection = connect(*arguments, **options)
            # With so small a cache, half-made changes reach the file before the commit.
            connection.execute("PRAGMA cache_size = 1")
            connection.set_progress_handler(step, 100)
            return connection

        sqlite3.connect = watched
        Case(path).close()
        (tmp_path / "steps").write_text(str(next(steps)))

    path = stored_case(tmp_path, edits=MORE_FILES)
    original, before = shutil.copy(path, tmp_path / "original"), dump(path)
    forked(lambda: migrate_until(None)).join()
    with Case(path) as case:
        expected = rows_of(case), actions(case)
    total, torn = int((tmp_path / "steps").read_text()), 0
    for last_step in [*random.Random(0).sample(range(total), 12), total - 1]:
        shutil.copy(original, path)
        process = forked(lambda last_step=last_step: migrate_until(last_step))
        process.join()
        assert process.exitcode == -signal.SIGKILL
        torn += path.read_bytes() != original.read_bytes()
        assert (found := dump(path)) == before or found[0] == 2
        with Case(path) as case:
            assert (rows_of(case), actions(case), case.log_fault()) == (*expected, None)
    assert torn > 6
