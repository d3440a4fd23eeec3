"""What a hand-over archive holds."""

import hashlib
from pathlib import Path
from typing import IO

from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.outputs import kind_of

SUFFIX = ".zip"
SUMS = "SHA256SUMS"
EVIDENCE = "evidence"
# The folder in which the packed case believes itself to be. Once unpacked, it follows its evidence like any moved case.
ROOT = "/GANscope hand-over"
_CHUNK_BYTES = 4 << 20


def is_handover(path: Path) -> bool:
    return kind_of(path) == "hand-over archive"


def copy_hashed(source: IO[bytes], target: IO[bytes] | None, progress: Progress) -> Work[str]:
    """The SHA-256 of what was read. `progress` is repeated for each part, so that a long copy can be cancelled."""
    digest = hashlib.sha256()
    while chunk := source.read(_CHUNK_BYTES):
        digest.update(chunk)
        if target:
            target.write(chunk)
        yield progress
    return digest.hexdigest()
