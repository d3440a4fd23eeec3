"""Whether a case's files are still the ones that were analysed, and finding those that moved."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ganscope.app.casework.case import Case
from ganscope.app.casework.rows import Integrity, Row
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.media.walk import walk
from ganscope.engines.problems import Problem


def file_signature(path: str) -> str | None:
    """Changes whenever the content can have: unlike the modification time, the change time cannot be set back."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def signed_size(signature: str | None) -> int:
    return int(signature.partition(" ")[0]) if signature else 0


def untouched(row: Row, signature: str | None) -> bool:
    """Whether the file's present signature is the one with which it was hashed."""
    return signature is not None and signature == row.signature


def examine(row: Row, signature: str | None, always_hash: bool = False) -> Integrity:
    """Compare a file with its stored hash."""
    if row.sha256 is None or (not always_hash and untouched(row, signature)):
        return row.integrity
    return "ok" if _hash(row.path) == row.sha256 else "changed" if signature else "missing"


def check(case: Case, row: Row, always_hash: bool = False) -> Integrity:
    """`examine` a file, and note the answer in the case."""
    signature = file_signature(row.path)
    integrity = examine(row, signature, always_hash)
    if integrity != row.integrity or (row.sha256 and integrity == "ok" and signature != row.signature):
        case.set_integrity(row, integrity, signature if integrity == "ok" else None)
    return integrity


def admit(case: Case, paths: list[str], key: str, quick_key: str = "") -> list[Row]:
    """The row of each path, added if it is new. A file that changed is flagged, and added again as it is now."""
    rows = _rows_in_order(case, case.add_files(paths), key, quick_key)
    if [row for row in rows if check(case, row) != row.integrity]:
        return _rows_in_order(case, case.add_files(paths), key, quick_key)
    return rows


def verify_case(path: Path) -> Work[str]:
    with Case(path) as case:
        rows = [row for row in case.rows("") if row.sha256]
        found = []
        for row in rows:
            found.append(check(case, row, always_hash=True))
            yield Progress("Hashing files", len(found), len(rows))
        summary = (
            f"{found.count('ok'):,} intact, {found.count('changed'):,} changed, {found.count('missing'):,} missing."
        )
        case.log("Verified the files", summary)
    return summary


def relink(path: Path, places: Iterable[str]) -> Work[str]:
    """Point each missing or changed file at one under `places` with the same hash."""
    with Case(path) as case:
        lost = defaultdict(list)
        for row in case.rows(""):
            if check(case, row) != "ok":
                lost[row.sha256].append(row)
        wanted = left = sum(map(len, lost.values()))
        candidates = [entry.path for entry in walk(places)] if lost else []
        for done, candidate in enumerate(candidates, 1):
            signature = file_signature(candidate)
            if left and (rows := lost.get(_hash(candidate))):
                # Of identical files, each keeps its own name where it can.
                row = next((row for row in rows if Path(row.path).name == Path(candidate).name), rows[0])
                rows.remove(row)
                case.set_integrity(row, "ok", signature, candidate)
                left -= 1
            yield Progress("Searching by hash", done, len(candidates))
    return f"{wanted - left:,} of {wanted:,} lost files were found and relinked."


def _rows_in_order(case: Case, ids: list[int], key: str, quick_key: str) -> list[Row]:
    rows = {row.id: row for row in case.rows(key, quick_key, ids)}
    return [rows[id] for id in ids]


def _hash(path: str) -> str | None:
    try:
        return hash_file(path)
    except Problem:
        return None
