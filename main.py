"""The `ganscope` command."""

import sys


def main() -> int:
    # Worker processes import this file again, and should not import the command line with it.
    from app.cli.dispatch import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
