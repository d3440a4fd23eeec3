"""The c2pa library, loaded from its own folder."""

import importlib.util
import os
from pathlib import Path
from unittest.mock import patch

_spec = importlib.util.find_spec("c2pa")
_folder = Path(_spec.origin).parent / "libs" if _spec and _spec.origin else Path(__file__).parent
_libraries = [path for path in _folder.glob("*c2pa_c.*") if path.suffix in (".so", ".dylib", ".dll")]
if not _libraries:
    raise ImportError("c2pa-python is not installed, or lacks its native library.")
# Unless it is told a path, it loads a library of that name from the current folder, where evidence may lie.
with patch.dict(os.environ, C2PA_LIBRARY_NAME=str(_libraries[0])):
    import c2pa

__all__ = ["c2pa"]
