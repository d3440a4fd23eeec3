"""Checking and unpacking a hand-over archive, which is trusted no more than the evidence in it."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ganscope.app.casework.case import SUFFIX as CASE_SUFFIX
from ganscope.app.casework.case import Case
from ganscope.app.casework.database import Database
from ganscope.app.casework.handover.layout import EVIDENCE, ROOT, SUMS, copy_hashed
from ganscope.app.casework.handover.names import is_portable
from ganscope.app.casework.log import Log
from ganscope.app.casework.places import remembered_folder
from ganscope.engines.files import displayable
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.problems import Problem, SystemFailure

_SUM_LINE = re.compile(r"([0-9a-f]{64})  (.+)")
_MOST_SUMS_BYTES = 256 << 20


class FailedVerification(Problem):
    """The archive is damaged, or was altered after it was written."""


def verify_archive(path: Path) -> Work[str]:
    """Without writing the evidence anywhere."""
    with tempfile.TemporaryDirectory(prefix="ganscope-") as folder:
        _, files = yield from _extract(path, Path(folder), with_evidence=False)
    return f"{files:,} intact. The log's chain is whole. The archive's SHA-256 is {hash_file(path)}."


def unpack(archive: Path, folder: Path) -> Work[Path]:
    """Into a new folder under `folder`, which appears only once every hash has matched. Returns the case file."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=folder) as partial:
        unpacked = Path(partial) / "unpacked"
        unpacked.mkdir()
        name, files = yield from _extract(archive, unpacked, with_evidence=True)
        target, numbers = folder / archive.stem, count(2)
        while os.path.lexists(target):
            target = folder / f"{archive.stem} ({next(numbers)})"
        unpacked.rename(target)
    with Case(target / name) as case:
        case.log(
            "Unpacked a hand-over archive", f"{displayable(archive)} (SHA-256 {hash_file(archive)}): {files:,} intact"
        )
    return target / name


def _extract(path: Path, folder: Path, with_evidence: bool) -> Work[tuple[str, int]]:
    """Check every member. Returns the case's name and the number of evidence files."""
    with _failures_of(path), ZipFile(path) as archive:
        if SUMS not in archive.namelist():
            raise Problem(f"{displayable(path)} is not a hand-over archive: it has no {SUMS}.")
        sums = _listed(archive)
        cases = [member for member in sums if member.endswith(CASE_SUFFIX) and "/" not in member]
        if len(cases) != 1:
            raise BadZipFile("it does not hold exactly one case")
        written = {*sums, SUMS} if with_evidence else set(cases)
        if (size := sum(archive.getinfo(member).file_size for member in written)) > shutil.disk_usage(folder).free:
            raise SystemFailure(f"The disk is too full to unpack {size / 1e6:,.1f} MB.")
        for done, member in enumerate([*sums, SUMS], 1):
            if member in written:
                (folder / member).parent.mkdir(parents=True, exist_ok=True)
            with (
                archive.open(member) as source,
                (folder / member).open("xb") if member in written else nullcontext() as target,
            ):
                sha256 = yield from copy_hashed(source, target, Progress("Checking the archive", done, len(sums) + 1))
            if member != SUMS and sha256 != sums[member]:
                raise BadZipFile(f"{member} does not have its listed hash")
        _check_case(folder / cases[0], sums)
    return cases[0], sum(member.startswith(f"{EVIDENCE}/") for member in sums)


def _listed(archive: ZipFile) -> dict[str, str]:
    """The hash of each member, once the list and the archive are known to agree."""
    members = [info for info in archive.infolist() if not info.is_dir()]
    for info in members:
        # Other methods of compression can take any amount of memory for one read.
        if not is_portable(info.filename) or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile(f"{info.filename} has a name or a form that GANscope never writes")
    with archive.open(SUMS) as file:
        lines = file.read(_MOST_SUMS_BYTES).decode().splitlines()
    sums = {match[2]: match[1] for match in map(_SUM_LINE.fullmatch, lines) if match}
    held = {info.filename for info in members} - {SUMS}
    if absent := sums.keys() - held:
        raise BadZipFile(f"{min(absent)} is missing")
    if unlisted := held - sums.keys():
        raise BadZipFile(f"{min(unlisted)} is not listed")
    if len(members) != len(held) + 1:
        raise BadZipFile("it holds a name twice")
    return sums


def _check_case(path: Path, sums: dict[str, str]) -> None:
    """A file that was swapped together with its line in the list still differs from the hash in the case."""
    with closing(Database(path)) as database:
        if fault := Log(database).fault():
            raise BadZipFile(fault.rstrip(".").lower())
        if remembered_folder(database) != ROOT:
            raise BadZipFile("its case was not packed with it")
        query = "SELECT path, iif(outer_file IS NULL AND integrity = 'ok' AND NOT removed, sha256, NULL) FROM files"
        for stored, sha256 in database.rows(query):
            member = stored.decode().removeprefix(f"{ROOT}/")
            if not (is_portable(member) and stored.decode().startswith(f"{ROOT}/{EVIDENCE}/")):
                raise BadZipFile(f"its case names {member}, which lies outside it")
            if sha256 and sums.get(member) != sha256:
                raise BadZipFile(f"{member} is missing, or is not the file that was analysed")


@contextmanager
def _failures_of(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise Problem(f"There is no archive {displayable(path)}.")
    try:
        yield
    # An encrypted member raises RuntimeError, and a name that is not UTF-8 a ValueError.
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, FileExistsError, NotADirectoryError) as error:
        raise FailedVerification(
            f"{displayable(path)} is damaged or was altered: {displayable(str(error))}."
        ) from error
