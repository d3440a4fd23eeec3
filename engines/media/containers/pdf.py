"""The pictures on a PDF's pages, as they are stored, and its attachments. No page is rendered."""

import atexit
import hashlib
import io
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import IO
from weakref import WeakSet

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY, FPDF_PAGEOBJ_IMAGE

from ganscope.engines.media.containers.contents import Budget, Contents, Member, Page, encrypted
from ganscope.engines.media.decoding.reader import check_size
from ganscope.engines.media.picture import Picture

# Rules, bullets and shading are often drawn as thousands of tiny pictures.
SMALLEST_SIDE = 32
_FILE_FILTERS = (["DCTDecode"], ["DCT"], ["JPXDecode"])
_DEEPEST_FORM = 64
_open_documents: WeakSet[pypdfium2.PdfDocument] = WeakSet()


@atexit.register
def _close_documents() -> None:
    """pypdfium2 complains on stderr of any that is still open at its own exit, which comes after this."""
    for document in list(_open_documents):
        document.close()


def read_pdf(file: IO[bytes], budget: Budget) -> Contents:
    try:
        document = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise encrypted("PDF") from None
        raise
    _open_documents.add(document)
    budget.charge(len(document) + document.count_attachments())
    members, gaps = [], []
    seen = set()
    for page_number in range(len(document)):
        try:
            with closing(document[page_number]) as page:
                for number, image in enumerate(_images(page)):
                    stored = image.get_data()
                    identity = (hashlib.sha256(stored).digest(), image.get_px_size())
                    if identity not in seen:
                        seen.add(identity)
                        budget.charge(1, len(stored))
                        name = f"page {page_number + 1} picture {number + 1}"
                        members.append(Member(name, 0, partial(_open_image, document, page_number, number)))
        except pypdfium2.PdfiumError:
            gaps = ["Some pages are damaged, so pictures may be missing."]
    for number in range(document.count_attachments()):
        attachment = document.get_attachment(number)
        members.append(Member(attachment.get_name(), 0, partial(_open_attachment, attachment)))
    return Contents("document", members, gaps)


def _images(page: pypdfium2.PdfPage) -> Iterator[pypdfium2.PdfImage]:
    images = page.get_objects([FPDF_PAGEOBJ_IMAGE], _DEEPEST_FORM)
    return (image for image in images if min(image.get_px_size()) >= SMALLEST_SIDE)


def _open_image(document: pypdfium2.PdfDocument, page_number: int, number: int) -> IO[bytes] | Page:
    with closing(document[page_number]) as page:
        image = next(islice(_images(page), number, None))
        if image.get_filters(skip_simple=True) in _FILE_FILTERS:
            return io.BytesIO(image.get_data(decode_simple=True))
        check_size(*image.get_px_size())
        return Page(Picture(image.get_bitmap().to_pil().convert("RGB")))


def _open_attachment(attachment: pypdfium2.PdfAttachment) -> IO[bytes]:
    return io.BytesIO(attachment.get_data())
