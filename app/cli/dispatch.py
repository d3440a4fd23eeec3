"""Choosing the command, and turning failures into messages and exit statuses. Only the chosen command is imported."""

import argparse
import importlib
import os
import shlex
import sys
from itertools import takewhile
from typing import NoReturn

from ganscope.engines.files import displayable
from ganscope.engines.jobs.child import claim_process
from ganscope.engines.problems import Problem, SystemFailure, explain

COMMANDS = {
    "scan": "judge files and folders",
    "report": "write a case's report",
    "similar": "list a case's groups of copies and near-copies",
    "case": "verify, relink, hand over or recover a case",
    "train": "train a simulator-based detector, an engine's model or the fusion",
    "evaluate": "measure the models on labelled folders",
    "models": "list, download, import and choose models",
}
SOME_UNREAD, WRONG_CALL, INTERRUPTED = 1, 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(displayable(message))


def main() -> int:
    claim_process()
    return run(sys.argv[1:])


def run(arguments: list[str]) -> int:
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    if command:
        parser = _Parser(prog=f"ganscope {command}", description=f"{COMMANDS[command].capitalize()}.")
    else:
        parser = _Parser(
            prog="ganscope",
            usage="ganscope [PATH...]\n       ganscope COMMAND ...",
            description="Shows whether an image was generated, and why. Without a command, it opens the window.",
            epilog="commands (each has --help):\n"
            + "\n".join(f"  {name:<10}{text}" for name, text in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    try:
        _refuse_files_that_pose_as_options(arguments)
        module = importlib.import_module(f"ganscope.app.cli.{command or 'window'}")
        module.configure(parser)
        parser.set_defaults(command_line=shlex.join(["ganscope", *arguments]))
        status = module.run(parser.parse_args(arguments[1:] if command else arguments))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        say("interrupted. Results in a case and training checkpoints are kept.")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted.
        return SOME_UNREAD
    except Exception as error:
        say(explain(error))
        users_to_mend = isinstance(error, Problem) and not isinstance(error, SystemFailure)
        return WRONG_CALL if users_to_mend else SOME_UNREAD
    finally:
        _drop_unwritable_output()


def say(message: str) -> None:
    print(f"ganscope: {displayable(message, keep_lines=True)}", file=sys.stderr)


def _refuse_files_that_pose_as_options(arguments: list[str]) -> None:
    """In a folder of evidence, the shell turns `*` into such names as `--scheduler=HOST`."""
    for argument in takewhile(lambda argument: argument != "--", arguments):
        if argument.startswith("-") and os.path.lexists(argument):
            raise Problem(
                f"{argument} reads as an option, but is also a file in this folder. "
                "Name files as ./* or after --, or work from another folder."
            )


def _drop_unwritable_output() -> None:
    """Or Python would try again as it exits, complain, and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
