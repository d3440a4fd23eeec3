"""`ganscope case`"""

import argparse
import sys
from pathlib import Path

import msgspec

from ganscope.app.casework import handover
from ganscope.app.casework.case import Case
from ganscope.app.casework.handover.unpacking import FailedVerification
from ganscope.app.casework.integrity import relink, verify
from ganscope.app.cli.dispatch import SOME_UNREAD
from ganscope.app.cli.options import file_ending
from ganscope.app.cli.terminal import with_progress_bar
from ganscope.engines.files import displayable


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    parsers = {}
    for name, action, subject, text in (
        ("verify", _verify, "CASE|ARCHIVE", "hash every file again, and check the log's chain"),
        ("relink", _relink, "CASE", "find moved files by their hashes"),
        ("export", _export, "CASE", "write the case and its evidence as one archive"),
        ("unpack", _unpack, "ARCHIVE", "check an archive and unpack it into a new folder"),
        ("recover", _recover, "CASE", "go on with a case that was copied without its -wal file"),
        ("log", _log, "CASE", "list the log's entries"),
    ):
        parsers[name] = actions.add_parser(name, help=text, description=f"{text.capitalize()}.")
        parsers[name].add_argument("path", type=Path, metavar=subject)
        parsers[name].set_defaults(action=action)
    parsers["relink"].add_argument("places", nargs="+", metavar="FOLDER", help="where the files may be now")
    parsers["export"].add_argument("--out", type=file_ending(handover.SUFFIX), required=True, metavar="FILE.zip")
    parsers["unpack"].add_argument("--into", type=Path, default=Path(), metavar="FOLDER", help="default: this one")
    parsers["log"].add_argument("--format", choices=("table", "jsonl"), default="table")
    for name in ("verify", "relink", "export", "unpack", "recover"):
        parsers[name].add_argument("--examiner", metavar="TEXT", help="who is working on the case")


def run(arguments: argparse.Namespace) -> int:
    try:
        return arguments.action(arguments)
    except FailedVerification as failure:
        print(f"ganscope: {failure}", file=sys.stderr)
        return SOME_UNREAD


def _verify(arguments: argparse.Namespace) -> int:
    if arguments.path.suffix.lower() == handover.SUFFIX or handover.is_handover(arguments.path):
        print(with_progress_bar(handover.verify_archive(arguments.path)))
        return 0
    _name_examiner(arguments.path, arguments.examiner)
    with Case(arguments.path) as case:
        verification = with_progress_bar(verify(case))
    for row in verification.faulty:
        print(f"{row.integrity:<12}{displayable(row.path)}")
    print(verification.summary)
    return 0 if verification.passed else SOME_UNREAD


def _relink(arguments: argparse.Namespace) -> int:
    _name_examiner(arguments.path, arguments.examiner)
    print(with_progress_bar(relink(arguments.path, arguments.places)))
    with Case(arguments.path) as case:
        return 0 if all(row.integrity == "ok" for row in case.rows("")) else SOME_UNREAD


def _export(arguments: argparse.Namespace) -> int:
    _name_examiner(arguments.path, arguments.examiner)
    exported = with_progress_bar(handover.pack(arguments.path, arguments.out))
    for path, cause in exported.left_out.items():
        print(f"ganscope: left out {displayable(path)}: {displayable(cause)}", file=sys.stderr)
    print(exported.summary)
    return SOME_UNREAD if exported.left_out else 0


def _unpack(arguments: argparse.Namespace) -> int:
    path = with_progress_bar(handover.unpack(arguments.path, arguments.into))
    _name_examiner(path, arguments.examiner)
    print(displayable(path))
    return 0


def _recover(arguments: argparse.Namespace) -> int:
    with Case(arguments.path, accept_loss=True) as case:
        if arguments.examiner is not None:
            case.set_details(examiner=arguments.examiner)
        print(f"The case has {len(case.rows('')):,} rows. {case.detail('incomplete') or 'No loss was found.'}")
    return 0


def _log(arguments: argparse.Namespace) -> int:
    with Case(arguments.path) as case:
        for entry in case.log_entries():
            if arguments.format == "jsonl":
                sys.stdout.buffer.write(msgspec.json.encode(entry) + b"\n")
            else:
                heading = displayable(f"{entry.time}  {entry.examiner or '–'}  {entry.account or '–'}  {entry.action}")
                print(heading, *displayable(entry.detail, keep_lines=True).splitlines(), sep="\n    ")
    return 0


def _name_examiner(path: Path, examiner: str | None) -> None:
    with Case(path) as case:
        if examiner is not None:
            case.set_details(examiner=examiner)
        elif case.writable and (account := case.other_account()):
            advice = "Say who you are with --examiner."
            print(f"ganscope: this case was last worked on by {displayable(account)}. {advice}", file=sys.stderr)
