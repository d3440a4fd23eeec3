"""Content Credentials in a file of their own, beside the one that they describe."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path

from ganscope.engines.media.evidence import open_evidence
from ganscope.engines.problems import Problem

SUFFIX = ".c2pa"
_MOST_BYTES = 64 << 20


@dataclass(frozen=True)
class Sidecar:
    path: Path
    content: bytes

    @property
    def has_one_owner(self) -> bool:
        """`a.c2pa` may belong to `a.jpg` or to `a.png`. That it does not fit one of them shows no tampering."""
        folder, stem = self.path.parent, self.path.stem
        namesakes = {one.name for one in folder.glob(f"{glob.escape(stem)}.*")} - {self.path.name}
        return len(namesakes) <= 1


def read_sidecar(path: str | Path) -> Sidecar | None:
    """`photo.jpg.c2pa`, or else `photo.c2pa`."""
    for name in (os.fspath(path), os.path.splitext(path)[0]):  # noqa: PTH122 - with_suffix raises for some names
        try:
            with open_evidence(name + SUFFIX) as file:
                return Sidecar(Path(name + SUFFIX), file.read(_MOST_BYTES))
        except Problem:
            continue
    return None
