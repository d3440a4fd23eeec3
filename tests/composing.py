"""Archives, documents and screenshots for the tests of a file's parts."""

import io
import tarfile
import zipfile
from email.message import EmailMessage
from functools import cache

import py7zr
from PIL import Image, ImageDraw, ImageFont

from ganscope.engines.analysis import Analyser
from ganscope.engines.settings import Settings
from tests.conftest import ROOT
from tests.pictures import photo


@cache
def quick_analyser():
    return Analyser(Settings.current(["spectrum"], device="cpu"))


def records_of(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return quick_analyser().analyse_whole(str(path))


def generated(name="cat"):
    return Image.open(ROOT / "resources" / "samples" / f"{name}-simulated.png").convert("RGB").crop((0, 0, 256, 256))


def real(name="coffee"):
    return photo(name).crop((120, 20, 376, 276))


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def seven_zipped(members, **options):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for number, (name, content) in enumerate(members):
            archive.writestr(content, str(number))
            # py7zr refuses to write the names that a hostile archive has.
            archive.header.files_info.files[-1]["filename"] = name
    return buffer.getvalue()


def mailed(members):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.invalid", "b@example.invalid", "Pictures"
    mail.set_content("See the attachments.")
    for name, content in members:
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail.as_bytes()


def page(size=(1000, 700), ground="white", ink="black"):
    """A title bar, and lines of text on the right and below."""
    canvas = Image.new("RGB", size, ground)
    draw, font = ImageDraw.Draw(canvas), ImageFont.load_default(17)
    draw.rectangle((0, 0, size[0], 49), fill=(40, 80, 150))
    for top in range(80, size[1] - 30, 26):
        line = "Somebody shared this picture today, and many people have commented. " * 2
        draw.text((480 if top < 480 else 30, top), line[top % 7 :], fill=ink, font=font)
    return canvas


def pasted(canvas, image, corner, round=False):
    mask = None
    if round:
        mask = Image.new("L", (image.width * 4, image.height * 4))
        ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), fill=255)
        mask = mask.reduce(4)
    canvas.paste(image, corner, mask)
    return canvas
