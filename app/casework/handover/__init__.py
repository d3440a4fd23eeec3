"""A case with its evidence as one ZIP archive, which opens anywhere and verifies itself."""

from ganscope.app.casework.handover.layout import SUFFIX, is_handover
from ganscope.app.casework.handover.packing import export, pack
from ganscope.app.casework.handover.unpacking import unpack, verify_archive

__all__ = ["SUFFIX", "export", "is_handover", "pack", "unpack", "verify_archive"]
