"""The c2pa library, loaded from its own folder.

Unless it is told a path, it loads a library of its name from the current folder, where evidence may lie.
"""

import importlib.util
import os
from pathlib import Path

_SETTING = "C2PA_LIBRARY_NAME"
_package = importlib.util.find_spec("c2pa")
if _package is None or _package.origin is None:
    raise ImportError("c2pa-python is not installed.")
_files = Path(_package.origin).parent.glob("libs/*c2pa_c.*")
[_library] = (file for file in _files if file.suffix in (".so", ".dylib", ".dll"))
_before = os.environ.get(_SETTING)
os.environ[_SETTING] = str(_library.absolute())
try:
    import c2pa
finally:
    if _before is None:
        del os.environ[_SETTING]
    else:
        os.environ[_SETTING] = _before

__all__ = ["c2pa"]
