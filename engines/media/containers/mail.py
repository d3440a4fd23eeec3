"""The attachments and inline pictures of an e-mail. What it links to is never fetched."""

import base64
import email.parser
import email.policy
import io
import os
import re
from functools import partial
from typing import IO, cast

from ganscope.engines.media.containers.contents import (
    MAX_MEMBERS,
    Budget,
    Contents,
    Member,
    encrypted,
    too_many_members,
)
from ganscope.engines.problems import Problem

MAX_MAIL_BYTES = 128 << 20
_STARTS_WITH_HEADER = re.compile(rb"(\xef\xbb\xbf)?(From \S|[\w-]+:)")
_USUAL_HEADERS = re.compile(
    rb"^(from|to|subject|received|return-path|delivered-to|message-id|mime-version):", re.IGNORECASE | re.MULTILINE
)
_INLINE_PICTURE = re.compile(rb"data:image/[\w.+-]+;base64,([A-Za-z0-9+/\s]+)")


def is_mail(head: bytes) -> bool:
    return bool(_STARTS_WITH_HEADER.match(head)) and len(_USUAL_HEADERS.findall(head)) >= 2


def read_mail(file: IO[bytes], budget: Budget) -> Contents:
    if file.seek(0, os.SEEK_END) > MAX_MAIL_BYTES:
        raise Problem(f"The file is over the limit of {MAX_MAIL_BYTES >> 20} MiB for an e-mail.")
    file.seek(0)
    data = file.read().removeprefix(b"\xef\xbb\xbf")
    # Each part starts with such a line, and parsing a million of them would take minutes.
    if data.count(b"\n--") > 2 * MAX_MEMBERS:
        raise too_many_members()
    members = []
    for number, part in enumerate(email.parser.BytesParser(policy=email.policy.default).parsebytes(data).walk(), 1):
        kind = part.get_content_type()
        if kind == "multipart/encrypted" or part.get_param("smime-type") in ("enveloped-data", "authEnveloped-data"):
            raise encrypted("e-mail")
        if part.is_multipart():
            continue
        content = cast(bytes, part.get_payload(decode=True))
        stored = [(part.get_filename() or f"part {number}", content)]
        if kind == "text/html":
            for place, encoded in enumerate(_INLINE_PICTURE.findall(content)[: MAX_MEMBERS + 1], 1):
                stored.append((f"part {number} picture {place}", _from_base64(encoded)))
        budget.charge(len(stored), len(content))
        members += [Member(name, len(one), partial(io.BytesIO, one)) for name, one in stored if one]
    return Contents("document", members)


def _from_base64(encoded: bytes) -> bytes:
    letters = b"".join(encoded.split())
    # One letter over a multiple of four holds no whole byte.
    whole = letters[:-1] if len(letters) % 4 == 1 else letters
    return base64.b64decode(whole + b"==")
