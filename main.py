"""The `ganscope` command, from a checkout."""

import sys

from ganscope.app.cli.dispatch import main

if __name__ == "__main__":
    sys.exit(main())
