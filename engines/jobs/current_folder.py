"""Keeping our processes from loading code out of the current folder, where evidence may lie."""

import contextlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

# Whoever can write here can change the program anyway.
PACKAGE_FOLDER = Path(sys.modules["ganscope"].__path__[0]).absolute()
_SEARCH_PATHS = ("PYTHONPATH", "PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


def safe_environment() -> dict[str, str]:
    """The variables to set for any process that is started."""
    changes = {"PYTHONSAFEPATH": "1"}
    for name in _SEARCH_PATHS:
        if name in os.environ:
            # An empty or relative entry is read from the current folder.
            changes[name] = os.pathsep.join(filter(os.path.isabs, os.environ[name].split(os.pathsep)))
    if home := os.environ.get("GANSCOPE_HOME"):
        changes["GANSCOPE_HOME"] = str(Path(home).absolute())
    return changes


def import_torch_elsewhere() -> None:
    """One of NVIDIA's libraries, which torch loads, would run a `libcuda.so.1` in the current folder."""
    sys.meta_path.insert(0, _TorchFinder())


class _TorchFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "torch" else None
        if spec and spec.origin:
            spec.loader = _LoaderElsewhere(name, spec.origin)
        return spec


class _LoaderElsewhere(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        with contextlib.chdir(PACKAGE_FOLDER):
            super().exec_module(module)
