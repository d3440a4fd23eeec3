"""Shows whether an image was generated, and why: `scan`, `analyse` and `open_case`."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["CaseFile", "OpenCase", "Problem", "Record", "analyse", "open_case", "scan"]

if TYPE_CHECKING:
    from ganscope.app.api import CaseFile, OpenCase, Problem, Record, analyse, open_case, scan
else:
    # Every command and every worker imports this package, and most need none of the API.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ganscope' has no attribute {name!r}")
        return getattr(importlib.import_module("ganscope.app.api"), name)

    def __dir__() -> list[str]:
        return __all__
