"""Which kind of container a file is, by its content alone. A library is imported when its format is met."""

import io
from collections.abc import Callable
from typing import BinaryIO

from ganscope.engines.media.containers.archives import is_compressed, is_tar, read_tar, read_zip
from ganscope.engines.media.containers.contents import HEAD_BYTES, Budget, Contents, encrypted, unpacking
from ganscope.engines.media.containers.mail import is_mail, read_mail
from ganscope.engines.media.containers.pages import read_pages, read_streams
from ganscope.engines.media.decode import is_picture
from ganscope.engines.media.evidence import read_image_bytes
from ganscope.engines.media.video import video_container

Reader = Callable[[BinaryIO, Budget], Contents | None]


def open_contents(file: BinaryIO, budget: Budget) -> Contents | None:
    """None for a single picture, a video of one stream, or a foreign file."""
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    if found := _packed_kind(head):
        with unpacking(found[0]):
            return found[1](file, budget)
    if is_picture(head):
        return read_pages(read_image_bytes(file), budget)
    if container := video_container(file):
        return read_streams(file, container, budget)
    return None


def holds_files(head: bytes) -> bool:
    return _packed_kind(head) is not None


def is_media(head: bytes) -> bool:
    return is_picture(head) or video_container(io.BytesIO(head)) is not None


def _packed_kind(head: bytes) -> tuple[str, Reader] | None:
    # A TAR starts with a member's name, which can look like any signature.
    if is_tar(head) or is_compressed(head):
        return "TAR archive", read_tar
    if head.startswith((b"PK\3\4", b"PK\5\6", b"PK\7\x08PK")):
        return "ZIP archive", read_zip
    if head.startswith(b"7z\xbc\xaf\x27\x1c"):
        from ganscope.engines.media.containers.seven_zip import read_7z

        return "7z archive", read_7z
    if head.lstrip(b"\xef\xbb\xbf\0\t\r\n ").startswith(b"%PDF-"):
        from ganscope.engines.media.containers.pdf import read_pdf

        return "PDF", read_pdf
    if head.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
        return "document", _refuse_if_encrypted
    return ("e-mail", read_mail) if is_mail(head) else None


def _refuse_if_encrypted(file: BinaryIO, budget: Budget) -> None:
    """Office wraps an encrypted DOCX, XLSX or PPTX in its older format, whose directory then names the package."""
    header = file.read(52)
    sector_bytes = 1 << min(header[30], 12)
    file.seek((int.from_bytes(header[48:52], "little") + 1) * sector_bytes)
    if "EncryptedPackage".encode("utf-16-le") in file.read(1 << 20):
        raise encrypted("document")
