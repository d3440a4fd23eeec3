"""Whether a case's files are still the ones that were analysed, and finding those that moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ganscope.app.casework.case import Case
from ganscope.app.casework.places import absolute, file_signature, hash_or_none, obstacle, proves_untouched, stored_path
from ganscope.app.casework.rows import Integrity, Row
from ganscope.engines.files import displayable
from ganscope.engines.jobs.progress import Progress, Work, finish
from ganscope.engines.media.walk import walk
from ganscope.engines.settings import Settings

_NOTED_AT_ONCE = 256
_SAMPLED = 40
# Such a row stands for a name alone: nothing was read there, and the analyst added nothing.
_BARE = """
    sha256 IS NULL AND outer_file IS NULL AND finding = '' AND note = '' AND source = ''
    AND id NOT IN (SELECT file FROM tags)
"""


class Verification(NamedTuple):
    """`faulty` are the files that are not intact."""

    summary: str
    faulty: list[Row]
    passed: bool


def untouched(row: Row, signature: str | None) -> bool:
    """Whether the file's present signature shows that it is as it was when hashed."""
    return proves_untouched(signature, row.signature)


def examine(row: Row, signature: str | None, always_hash: bool = False) -> Integrity:
    """Compare a file on disk, not an item, with its stored hash."""
    if row.sha256 is None or (not always_hash and untouched(row, signature)):
        return row.integrity
    if found := obstacle(row.path):
        return found
    sha256 = hash_or_none(row.path)
    if sha256 is None:
        return "unreadable"
    return "ok" if sha256 == row.sha256 else "changed"


def check_all(case: Case, rows: list[Row], always_hash: bool = False) -> Work[None]:
    """Set each row's integrity to what `examine` finds, and note it in the case if that can be written."""
    files = case.rows("", ids={row.outer or row.id for row in rows})
    for start in range(0, len(files), _NOTED_AT_ONCE):
        news = []
        for done, file in enumerate(files[start : start + _NOTED_AT_ONCE], start + 1):
            signature = file_signature(file.path)
            integrity = examine(file, signature, always_hash)
            signature = signature if integrity == "ok" else None
            if file.sha256 and (integrity, signature) != (file.integrity, file.signature):
                file.integrity, file.signature = integrity, signature
                news.append(file)
            yield Progress("Checking the files", done, len(files))
        if news and case.writable:
            with case.transaction():
                for file in news:
                    case.set_integrity(file, file.integrity, file.signature)
    found = {file.id: file.integrity for file in files}
    for row in rows:
        row.integrity = found.get(row.outer or row.id, row.integrity)


def check(case: Case, row: Row, always_hash: bool = False) -> Integrity:
    fresh = Row(row.id, row.path, outer=row.outer, integrity=row.integrity)
    finish(check_all(case, [fresh], always_hash))
    return fresh.integrity


def begin_adding(case: Case, paths: Iterable[str | Path]) -> list[int]:
    """Log what is added, and delete the error rows of folders there that can now be entered. Returns their ids."""
    dropped = []
    places = [absolute(path) for path in paths]
    within = tuple(place.rstrip(os.sep) + os.sep for place in places)
    failed = "SELECT id, path FROM files WHERE sha256 IS NULL AND id IN (SELECT file FROM outcomes)"
    with case.transaction():
        case.log("Added", ", ".join(map(displayable, places)))
        for id, stored in case.database.rows(failed):
            path = os.fsdecode(stored)
            entered = path in places or (path.startswith(within) and not os.path.islink(path))  # noqa: PTH114
            if entered and os.path.isdir(path) and os.access(path, os.R_OK):  # noqa: PTH112
                dropped += _drop(case, id)
    return dropped


def admit(case: Case, paths: list[str], key: str, quick_key: str = "") -> list[Row]:
    """The row of each path as the file is now. If it changed, its earlier row is flagged and it gets another."""
    named = "SELECT id, removed FROM files WHERE path = ? AND member = ''"
    known = [one for path in paths for one in case.database.rows(named, [stored_path(path)])]
    with case.transaction():
        for id in [id for id, removed in known if removed]:
            case.database.rows("UPDATE files SET removed = 0 WHERE id = :id OR outer_file = :id", {"id": id})
            case.log("Brought a removed file back", case.rows("", ids=[id])[0].path)
    earlier = case.rows("", ids=[id for id, _ in known])
    finish(check_all(case, earlier))
    # A file that was emptied or replaced, and is now as it was, needs no row for the time between.
    intact = {row.path for row in earlier if row.sha256 and row.integrity == "ok"}
    with case.transaction():
        for row in earlier:
            if not row.sha256 and row.path in intact:
                _drop(case, row.id)
        ids = case.add_files(paths)
    rows = {row.id: row for row in case.rows(key, quick_key, ids)}
    return [rows[id] for id in ids]


def warnings_for(case: Case, settings: Settings | None = None) -> list[str]:
    """What the analyst should know before working on the case, or before a scan with `settings` reuses its results."""
    warnings = [f"This case is incomplete. {loss}"] if (loss := case.detail("incomplete")) else []
    last = case.last_id()
    sample = case.rows("", ids=range(1, last + 1, max(1, last // _SAMPLED)))
    paths = {row.file_path for row in sample if row.sha256}
    if absent := [path for path in sorted(paths) if obstacle(path) == "missing"]:
        share = "This case's files" if len(absent) == len(paths) else "Some of this case's files"
        warnings.append(
            f"{share} are no longer where they were, such as {displayable(absent[0])}. Relink finds them by hash."
        )
    if settings:
        asked = "cpu" if settings.device == "auto" else settings.device
        devices = "SELECT device, count(*) FROM outcomes WHERE settings = ? AND device IS NOT NULL GROUP BY device"
        warnings += [
            f"Results computed on {displayable(device)} are reused for {count:,} of this case's files. "
            "Another device can give slightly different scores."
            for device, count in case.database.rows(devices, [settings.key])
            if not device.lower().startswith(asked)
        ]
    return warnings


def verify(case: Case) -> Work[Verification]:
    """Hash every file again, and check the log's chain."""
    files = [row for row in case.rows("") if row.sha256 and not row.outer]
    yield from check_all(case, files, always_hash=True)
    found, log_fault = Counter(row.integrity for row in files), case.log_fault()
    unreadable = f", {found['unreadable']:,} unreadable" if found["unreadable"] else ""
    summary = f"{found['ok']:,} intact, {found['changed']:,} changed, {found['missing']:,} missing{unreadable}. "
    summary += log_fault or "The log's chain is whole."
    if loss := case.detail("incomplete"):
        summary += f" The case is incomplete. {loss}"
    if case.writable:
        case.log("Verified the case", summary)
    faulty = [row for row in files if row.integrity != "ok"]
    return Verification(summary, faulty, not (faulty or log_fault or loss))


def verify_case(path: Path) -> Work[str]:
    with Case(path) as case:
        return (yield from verify(case)).summary


def relink(path: Path, places: Iterable[str]) -> Work[str]:
    """Point each file that is not intact at one under `places` with the same hash."""
    with Case(path) as case:
        files = [row for row in case.rows("") if row.sha256 and not row.outer]
        yield from check_all(case, files)
        # Of identical files, each keeps its own name where it can.
        lost: dict[str | None, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in files:
            if row.integrity != "ok":
                lost[row.sha256][Path(row.path).name].append(row)
        wanted = left = sum(row.integrity != "ok" for row in files)
        taken = {row.path for row in files if row.integrity == "ok"}
        candidates = [entry.path for entry in walk(places) if not case.owns(entry.path)] if lost else []
        names = {name for by_name in lost.values() for name in by_name}
        candidates = [candidate for candidate in candidates if absolute(candidate) not in taken]
        candidates.sort(key=lambda candidate: Path(candidate).name not in names)
        for done, candidate in enumerate(candidates, 1):
            signature = file_signature(candidate)
            if left and (by_name := lost.get(hash_or_none(candidate))):
                name = Path(candidate).name if Path(candidate).name in by_name else next(iter(by_name))
                case.repoint(by_name[name].pop(0), candidate, signature)
                if not by_name[name]:
                    del by_name[name]
                left -= 1
            yield Progress("Searching by hash", done, len(candidates))
    return f"{wanted - left:,} of {wanted:,} lost files were found and relinked."


def _drop(case: Case, id: int) -> list[int]:
    """Delete a row under which nothing was ever read, unless the analyst has added to it."""
    dropped = case.database.column(f"DELETE FROM files WHERE id = ? AND {_BARE} RETURNING id", [id])
    for table in ("outcomes", "records"):
        case.database.each(f"DELETE FROM {table} WHERE file = ?", [(id,) for id in dropped])
    return dropped
