"""Reading a case's rows, a few or 100,000 at once."""

import os
from collections.abc import Iterable

import msgspec

from ganscope.app.casework.database import Database
from ganscope.app.casework.rows import Row

_AMONG = "IN (SELECT value FROM json_each(:ids))"
# The columns are in the order of Row's fields.
_ROWS = """
    SELECT id, path, sha256, member, parent, outer_file,
           iif(outer_file IS NULL, sha256, (SELECT sha256 FROM files AS outermost WHERE outermost.id = files.outer_file)),
           signature, integrity, finding, finding_by, verdict_seen, source, note,
           coalesce(outcome, 'waiting'), settings IS :quick AND settings != :full, score, error, width, height,
           video, declared, rests_on_declaration, tampered
    FROM files LEFT JOIN outcomes ON file = id AND settings = coalesce(
        (SELECT settings FROM outcomes WHERE file = id AND settings = :full), :quick)
    WHERE NOT removed AND id {chosen} ORDER BY id
"""
_SCORES = (
    "SELECT file, settings != :full, engine, score FROM scores WHERE file {chosen} AND +settings IN (:full, :quick)"
)
_TAGS = "SELECT file, tag FROM tags WHERE file {chosen} ORDER BY file, tag"
_COPIES = (
    "SELECT sha256, count(*) - 1 FROM files WHERE sha256 {hashes} AND removed = 0 GROUP BY sha256 HAVING count(*) > 1"
)


def read_rows(database: Database, key: str, quick_key: str, ids: Iterable[int] | None) -> list[Row]:
    chosen = "IS NOT NULL" if ids is None else _AMONG
    hashes = chosen if ids is None else f"IN (SELECT sha256 FROM files WHERE id {_AMONG})"
    parameters = {"full": key, "quick": quick_key, "ids": msgspec.json.encode(list(ids or ())).decode()}
    with database.snapshot():
        rows = {fields[0]: Row(*fields) for fields in database.stream(_ROWS.format(chosen=chosen), parameters)}
        for id, preliminary, engine, score in database.stream(_SCORES.format(chosen=chosen), parameters):
            if (scored := rows.get(id)) and scored.preliminary == preliminary:
                scored.scores[engine] = score
        for id, tag in database.stream(_TAGS.format(chosen=chosen), parameters):
            if id in rows:
                rows[id].tags += (tag,)
        copies = dict(database.stream(_COPIES.format(hashes=hashes), parameters))
    for row in rows.values():
        row.path = os.fsdecode(row.path) + row.member
        # SQLite has no booleans.
        row.preliminary, row.video, row.tampered = bool(row.preliminary), bool(row.video), bool(row.tampered)
        row.declared, row.rests_on_declaration = bool(row.declared), bool(row.rests_on_declaration)
        row.copies = copies.get(row.sha256, 0)
    return list(rows.values())
