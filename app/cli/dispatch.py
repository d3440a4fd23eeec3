"""Choosing the command, and turning failures into messages and exit statuses. Only the chosen command is imported."""

import argparse
import importlib
import os
import shlex
import sys

from ganscope.engines.jobs.child import claim_process
from ganscope.engines.problems import Problem, SystemFailure, explain

COMMANDS = {
    "scan": "judge files and folders",
    "report": "write a case's report",
    "similar": "list a case's groups of copies and near-copies",
    "train": "train a simulator-based detector, an engine's model or the fusion",
    "evaluate": "measure the models on labelled folders",
    "models": "list, download, import and choose models",
}
SOME_UNREAD, WRONG_CALL, INTERRUPTED = 1, 2, 130


def main() -> int:
    claim_process()
    return run(sys.argv[1:])


def run(arguments: list[str]) -> int:
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    if command:
        parser = argparse.ArgumentParser(prog=f"ganscope {command}", description=f"{COMMANDS[command].capitalize()}.")
    else:
        parser = argparse.ArgumentParser(
            prog="ganscope",
            usage="ganscope [PATH...]\n       ganscope COMMAND ...",
            description="Shows whether an image was generated, and why. Without a command, it opens the window.",
            epilog="commands (each has --help):\n"
            + "\n".join(f"  {name:<10}{text}" for name, text in COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    try:
        module = importlib.import_module(f"ganscope.app.cli.{command or 'window'}")
        module.configure(parser)
        parser.set_defaults(command_line=shlex.join(["ganscope", *arguments]))
        return module.run(parser.parse_args(arguments[1:] if command else arguments))
    except KeyboardInterrupt:
        print("ganscope: interrupted. Results in a case and training checkpoints are kept.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted; without this, Python complains as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return SOME_UNREAD
    except Exception as error:
        print(f"ganscope: {explain(error)}", file=sys.stderr)
        return exit_status(error)


def exit_status(error: Exception) -> int:
    users_to_mend = isinstance(error, Problem) and not isinstance(error, SystemFailure)
    return WRONG_CALL if users_to_mend else SOME_UNREAD
