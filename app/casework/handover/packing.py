"""Writing a hand-over archive."""

import hashlib
import os
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec

from ganscope.app.casework.case import SUFFIX as CASE_SUFFIX
from ganscope.app.casework.case import Case
from ganscope.app.casework.database import Database
from ganscope.app.casework.handover.layout import EVIDENCE, ROOT, SUMS, copy_hashed
from ganscope.app.casework.handover.names import portable_members, portable_name
from ganscope.app.casework.integrity import check_all
from ganscope.app.casework.log import now, this_account
from ganscope.app.casework.places import remember_folder
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.engines.files import displayable, printable
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.media.sidecar import read_sidecar
from ganscope.engines.outputs import ARCHIVE_COMMENT, writing_output
from ganscope.engines.problems import Problem
from ganscope.engines.settings import software_version

_README = f"""\
This archive holds a GANscope case with its evidence. Treat the evidence as untrusted.

Open it in GANscope, or run `ganscope case unpack` on it: both check every hash.
Without GANscope, unpack it with any ZIP program and run `sha256sum -c {SUMS}` in its folder.
Do that before you open the case, since working on a case changes its file.

manifest.json gives each file's original path, and names any file that could not be included.
The hashes show damage, not authorship: compare this archive's own SHA-256 with the one that its sender logged.
"""
_PLAIN_FILE = 0o100644 << 16


class Packed(NamedTuple):
    """`left_out` gives the cause for each path."""

    summary: str
    left_out: dict[str, str]


def export(case_path: Path, out: Path) -> Work[str]:
    return (yield from pack(case_path, out)).summary


def pack(case_path: Path, out: Path) -> Work[Packed]:
    with Case(case_path) as case:
        with writing_output(out, "hand-over archive", case.protected_paths()) as partial:
            files = [row for row in case.rows(case.detail("settings")) if not row.outer]
            yield from check_all(case, files)
            hashes, left_out = _choose(files)
            if case.writable:
                case.log("Began a hand-over", _counts(hashes, left_out))
            with ZipFile(partial, "w", ZIP_DEFLATED) as archive:
                archive.comment = ARCHIVE_COMMENT
                yield from _fill(archive, case, hashes, left_out)
        sha256 = hash_file(out)
        if case.writable:
            case.log("Wrote a hand-over archive", f"{displayable(out.absolute())} (SHA-256 {sha256})")
    return Packed(f"The archive is {displayable(out)}: {_counts(hashes, left_out)} Its SHA-256 is {sha256}.", left_out)


def _choose(files: list[Row]) -> tuple[dict[str, str | None], dict[str, str]]:
    """The paths to pack, each with the hash that it must have, and the others, each with the cause."""
    hashes: dict[str, str | None] = {}
    causes = {}
    for row in files:
        if row.integrity != "ok":
            causes[row.path] = INTEGRITY[row.integrity]
        elif not (os.access(row.path, os.R_OK) and Path(row.path).is_file()):
            causes[row.path] = row.error or "It is not a file that can be read."
        elif Path(row.path).is_symlink() and not row.judged:
            # In a mounted disk image, a link can lead to the analyst's own files.
            causes[row.path] = "It is a link to something that was not judged."
        else:
            hashes[row.path] = row.sha256 or hashes.get(row.path)
            if (sidecar := read_sidecar(row.path)) and not sidecar.path.is_symlink():
                hashes.setdefault(str(sidecar.path), None)
    return hashes, {path: cause for path, cause in causes.items() if path not in hashes}


def _counts(hashes: dict[str, str | None], left_out: dict[str, str]) -> str:
    return f"{len(hashes):,} files included, {len(left_out):,} left out."


def _fill(archive: ZipFile, case: Case, hashes: dict[str, str | None], left_out: dict[str, str]) -> Work[None]:
    sums = {}
    # Beside the archive, since the system's temporary folder may be small, and is no place for a case.
    with tempfile.TemporaryDirectory(prefix=".", dir=Path(str(archive.filename)).parent) as folder:
        copy, name = Path(folder) / "case", portable_name(case.path.stem + CASE_SUFFIX)
        case.database.copy_to(copy)
        with closing(Database(copy)) as database:
            members, log_head = _point_into_archive(database, hashes), database.detail("log_head")
        sums[name] = yield from _add(archive, copy, name, ZIP_DEFLATED, Progress("Packing the case", 0, 0))
    for done, (path, expected) in enumerate(hashes.items(), 1):
        progress = Progress("Packing the evidence", done, len(hashes))
        # Pictures and videos are compressed already.
        sha256 = sums[members[path]] = yield from _add(archive, Path(path), members[path], ZIP_STORED, progress)
        if expected and sha256 != expected:
            raise Problem(
                f"{displayable(path)} no longer has its hash, so nothing was exported. Verify the case first."
            )
    manifest = {
        "software": f"GANscope {software_version()}",
        "date": now(),
        "account": this_account(),
        "case": name,
        "case_id": case.detail("case_id"),
        "examiner": case.detail("examiner"),
        "log_head": log_head,
        "files": [{"member": members[path], "sha256": sums[members[path]], "path": printable(path)} for path in hashes],
        "left_out": [{"path": printable(path), "cause": cause} for path, cause in left_out.items()],
    }
    texts = {"README.txt": _README.encode(), "manifest.json": msgspec.json.format(msgspec.json.encode(manifest))}
    sums |= {member: hashlib.sha256(text).hexdigest() for member, text in texts.items()}
    texts[SUMS] = "".join(f"{sha256}  {member}\n" for member, sha256 in sums.items()).encode()
    for member, text in texts.items():
        archive.writestr(member, text)


def _add(archive: ZipFile, path: Path, member: str, compression: int, progress: Progress) -> Work[str]:
    info = ZipInfo.from_file(path, member, strict_timestamps=False)
    # Evidence never arrives executable.
    info.compress_type, info.external_attr = compression, _PLAIN_FILE
    with path.open("rb") as source, archive.open(info, "w") as target:
        return (yield from copy_hashed(source, target, progress))


def _point_into_archive(copy: Database, packed: Collection[str]) -> dict[str, str]:
    """Every row, also one whose file stays behind, so that none names a place of the recipient's. Returns the members."""
    paths = {id: os.fsdecode(path) for id, path in copy.rows("SELECT id, path FROM files")}
    members = {path: f"{EVIDENCE}/{member}" for path, member in portable_members([*packed, *paths.values()]).items()}
    with copy.adjustment():
        copy.each(
            "UPDATE files SET path = ?, signature = NULL, integrity = iif(? OR sha256 IS NULL, integrity, 'missing') "
            "WHERE id = ?",
            [(f"{ROOT}/{members[path]}".encode(), path in packed, id) for id, path in paths.items()],
        )
        remember_folder(copy, ROOT)
    return members
