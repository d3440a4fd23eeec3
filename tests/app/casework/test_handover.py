import hashlib
import json
import os
import shutil
import subprocess
import unicodedata
import zipfile
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.app.casework.case import Case
from ganscope.app.casework.handover import export, is_handover, unpack, verify_archive
from ganscope.app.casework.handover.names import is_portable, portable_members
from ganscope.app.casework.handover.unpacking import FailedVerification
from ganscope.app.casework.integrity import verify_case
from ganscope.app.cli.dispatch import run
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.problems import Problem, SystemFailure
from tests.cases import actions, fill, make_files, rows_of

NAMES = ["a.png", "A.png", "con.jpg", "o.zip", "sub/صورة.png", os.fsdecode(b"sub/\xff:\n?.png")]


@pytest.fixture
def archive(case, tmp_path):
    case.set_details(examiner="E1", case_id="7")
    rows = fill(case, make_files(tmp_path / "ev", NAMES))
    case.marks.set_finding(rows[-2:], "generated")
    finish(export(case.path, tmp_path / "out.zip"))
    return tmp_path / "out.zip"


def rewrite(archive, changes, relist=False):
    """None deletes a member."""
    with zipfile.ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()} | changes
    members = {name: content for name, content in members.items() if content is not None}
    if relist:
        del members["SHA256SUMS"]
        members["SHA256SUMS"] = "".join(
            f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items()
        )
    with zipfile.ZipFile(archive, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)


def test_archive_opens_elsewhere_with_all_work_and_no_relink(case, archive, tmp_path):
    shutil.rmtree(tmp_path / "ev")
    assert is_handover(archive)
    assert finish(verify_archive(archive)).startswith("6 intact")
    assert hash_file(archive) in list(case.log_entries())[-1].detail
    path = finish(unpack(archive, tmp_path / "there"))
    assert finish(verify_case(path)) == "6 intact, 0 changed, 0 missing. The log's chain is whole."
    with Case(path) as received:
        work = [[(row.sha256, row.member, row.finding, row.scores) for row in rows_of(one)] for one in (case, received)]
        assert work[0] == work[1]
        assert actions(received)[: len(actions(case)) - 1] == actions(case)[:-1]
    assert finish(unpack(archive, tmp_path / "there")).parent.name == "out (2)"


def test_archive_needs_only_a_zip_program_and_sha256sum(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path / "plain")
    subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=tmp_path / "plain", check=True)
    manifest = json.loads((tmp_path / "plain" / "manifest.json").read_text())
    assert {file["member"]: file["path"] for file in manifest["files"]}["evidence/a (2).png"] == f"{tmp_path}/ev/a.png"
    with Case(tmp_path / "plain" / "a.ganscope") as received:
        assert manifest["log_head"] in [entry.hash for entry in received.log_entries()]
        assert all(row.path.startswith(f"{tmp_path}/plain/evidence/") for row in rows_of(received))


def test_only_the_cases_own_intact_evidence_is_packed(case, tmp_path):
    evidence = make_files(tmp_path / "ev", ["kept.png", "changed.png", "gone.png", "removed.png"])
    case.marks.remove(fill(case, evidence)[-1:])
    make_files(tmp_path, ["private.key", "ev/kept.png.c2pa", "ev/never added.png"])
    (evidence / "link").symlink_to(tmp_path / "private.key")
    fill(case, evidence / "link", verdict=None, skipped=True)
    (evidence / "changed.png").write_text("other")
    (evidence / "gone.png").unlink()
    assert "2 files included, 3 left out" in finish(export(case.path, tmp_path / "out.zip"))
    path = finish(unpack(tmp_path / "out.zip", tmp_path))
    assert sorted(file.name for file in (path.parent / "evidence").iterdir()) == ["kept.png", "kept.png.c2pa"]
    assert len(json.loads((path.parent / "manifest.json").read_text())["left_out"]) == 3


def test_export_replaces_an_earlier_archive_but_never_evidence(case, archive, tmp_path):
    finish(export(case.path, archive))
    fill(case, archive)
    for target in (archive, tmp_path / "ev" / "o.zip"):
        with pytest.raises(Problem, match="never overwritten"):
            finish(export(case.path, target))


def test_file_that_changes_during_the_export_stops_it(case, tmp_path):
    fill(case, make_files(tmp_path / "ev"))
    with pytest.raises(Problem, match="no longer has its hash"):
        finish(
            export(case.path, tmp_path / "out" / "x.zip"),
            lambda event: event.stage.startswith("Packing") and (tmp_path / "ev" / "c.png").write_text("other"),
        )
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("changes", "relist", "fault"),
    [
        ({"evidence/A.png": b"other"}, False, "does not have its listed hash"),
        ({"evidence/A.png": b"other"}, True, "not the file that was analysed"),
        ({"evidence/A.png": None}, False, "is missing"),
        ({"evidence/A.png": None}, True, "is missing"),
        ({"evidence/planted.png": b"new"}, False, "is not listed"),
        ({"../escaped": b"new"}, True, "never writes"),
        ({"evidence/A.png/x": b"new"}, True, "damaged"),
        ({"a.ganscope": None}, True, "exactly one case"),
    ],
)
def test_altered_archive_is_refused_and_leaves_nothing(archive, tmp_path, changes, relist, fault):
    rewrite(archive, changes, relist)
    with pytest.raises(FailedVerification, match=fault):
        finish(unpack(archive, tmp_path / "there"))
    assert not list((tmp_path / "there").iterdir())


def test_archive_that_was_cut_or_does_not_fit_is_refused(archive, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemFailure, match="too full"):
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        finish(unpack(archive, tmp_path))
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(FailedVerification):
        finish(verify_archive(archive))


_NAME = st.sampled_from(["a", "A", "a.", "a_", "NUL.txt", "é", "e\u0301", "x" * 255, "a\\b"]) | st.text(
    st.characters(exclude_characters="/\0"), min_size=1
).filter(lambda name: name not in (".", ".."))


@given(st.sets(st.lists(_NAME, min_size=1, max_size=3).map(lambda parts: "/" + "/".join(parts))))
def test_every_path_gets_a_member_of_its_own_on_every_system(paths):
    members = portable_members(sorted(paths)).values()
    folded = {unicodedata.normalize("NFC", member).casefold() for member in members}
    assert len(folded) == len(paths)
    assert not [member for member in folded for other in folded if other.startswith(f"{member}/")]
    assert all(is_portable(member) and max(map(len, member.encode().split(b"/"))) <= 255 for member in members)


def test_commands_hand_a_case_over_and_exit_with_1_for_any_fault(case, archive, tmp_path, capsys):
    def status(*arguments):
        return run(["case", *map(str, arguments)])

    assert [status("export", case.path, "--out", archive), status("verify", archive)] == [0, 0]
    assert status("unpack", archive, "--into", tmp_path / "there", "--examiner", "E2") == 0
    received = capsys.readouterr().out.splitlines()[-1]
    assert status("log", received, "--format", "jsonl") == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["examiner"] == "E2"
    (tmp_path / "ev" / "a.png").rename(tmp_path / "there" / "found.png")
    assert [status("verify", case.path), status("export", case.path, "--out", archive)] == [1, 1]
    assert f"missing     {tmp_path}/ev/a.png" in capsys.readouterr().out
    assert [status("relink", case.path, tmp_path / place) for place in ("ev", "there")] == [1, 0]
    assert [status(action, case.path) for action in ("verify", "recover", "log")] == [0, 0, 0]
    rewrite(archive, {"README.txt": b"other"})
    assert [status("verify", archive), status("verify", tmp_path / "absent.zip")] == [1, 2]
