"""`ganscope [PATH...]`"""

import argparse
import os
import sys

from ganscope.engines.problems import Problem


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="images, videos, folders or a case to open")
    parser.add_argument("--version", action="store_true", help="print the version")


def run(arguments: argparse.Namespace) -> int:
    if arguments.version:
        from ganscope.engines.settings import software_version

        print(f"GANscope {software_version()}")
        return 0
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Problem("There is no display for the window. `ganscope scan PATH` works without one.")
    from ganscope.app.gui.launch import launch

    return launch(arguments.paths)
