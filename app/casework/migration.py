"""Bringing a stored case to today's format, in one transaction."""

import os

from ganscope.app.casework.database import FORMAT_VERSION, Database, statements
from ganscope.app.casework.log import Log, this_account
from ganscope.engines.files import printable

_REBUILT = ("files", "outcomes", "log")
_UPGRADED = "From format 1 to 2. The entries before this one were chained at this time."
_PERHAPS_INCOMPLETE = (
    " It had no -wal file. That is usual after closing the window, "
    "but a copy made after a crash may lack the work done last."
)


def migrate(database: Database) -> None:
    note = _UPGRADED + (_PERHAPS_INCOMPLETE if database.is_without_wal() else "")
    with database.adjustment():
        # Another process may have done it while this one waited for the lock.
        if database.version == FORMAT_VERSION:
            return
        for table in _REBUILT:
            database.rows(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
            database.rows(f"DROP TABLE {table}")
        for statement in (*statements("schema.sql"), *statements("from_format_1.sql")):
            database.rows(statement)
        _carry_log_over(database)
        for table in _REBUILT:
            database.rows(f"DROP TABLE old_{table}")
        if database.writable:
            Log(database).add("Upgraded the case", note)


def _carry_log_over(database: Database) -> None:
    log = Log(database)
    marked_by = {}
    for time, examiner, action, detail in database.rows(
        "SELECT time, examiner, action, detail FROM old_log ORDER BY id"
    ):
        log.append(time, examiner, "", action, detail)
        if action.startswith("Marked "):
            marked_by[detail] = examiner
    marked = database.rows("SELECT id, path FROM files WHERE finding != ''")
    database.each(
        "UPDATE files SET finding_by = ? WHERE id = ?",
        [(marked_by.get(printable(os.fsdecode(path)), ""), id) for id, path in marked],
    )
    database.set_detail("account", this_account())
