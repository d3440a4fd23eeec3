import gzip
import io
import json
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from ganscope.engines.media.containers import contents
from tests.composing import mailed, records_of, seven_zipped, tarred, zipped
from tests.conftest import ROOT
from tests.pictures import encoded, noise

SMALL = encoded(noise(40, 40))
_LIST_UNDER_A_CAP = """
import json, resource, sys
import psutil
from ganscope.engines.media.containers.listing import failed, list_items
from ganscope.engines.record import Record
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (300 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        records = list_items(Record(path=path), open(path, "rb"), None)
    except Exception as error:
        records = [failed(Record(path=path), error)]
    print(json.dumps(next(record.error for record in records if record.error)))
"""


def patched(archive, offset, layout, value):
    """A field of each entry in a ZIP's central directory."""
    data = bytearray(archive)
    at = data.find(b"PK\1\2")
    while at >= 0:
        struct.pack_into(layout, data, at + offset, value)
        at = data.find(b"PK\1\2", at + 1)
    return bytes(data)


def declaring(archive, size):
    return patched(archive, 24, "<I", size)


def tar_header(size, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo("a.png")
    entry.size, entry.type = size, kind
    return entry.tobuf(tarfile.GNU_FORMAT)


def nested(levels):
    return zipped([("a.zip", nested(levels - 1))]) if levels else SMALL


def bzip2_bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive, archive.open("a.png", "w") as member:
        member.write(SMALL)
        for _ in range(20):
            member.write(bytes(16 << 20))
    return declaring(buffer.getvalue(), 100_000)


def locked_pdf():
    buffer = io.BytesIO()
    canvas = Canvas(buffer, encrypt="secret")
    canvas.showPage()
    canvas.save()
    return buffer.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    zeros = gzip.compress(bytes(16 << 20))
    bombs = [
        ("4 GiB unpacked", declaring(zipped([("a.png", SMALL), ("b.png", SMALL)]), 3 << 30)),
        ("512 MiB", declaring(zipped([("a.png", SMALL)]), 1 << 30)),
        ("10,000 members", zipped((str(number), b"") for number in range(10_001))),
        ("10,000 members", zipped((f"{number:060000}", b"") for number in range(150))),
        ("levels of nesting", nested(5)),
        ("more than it declares", bzip2_bomb()),
        ("4 GiB unpacked", gzip.compress(tar_header(5 << 30)) + zeros * 320),
        ("10,000 members", gzip.compress(tar_header(5 << 30, tarfile.GNUTYPE_LONGNAME)) + zeros * 320),
        ("10,000 members", gzip.compress(tar_header(0) * 20_000)),
        ("10,000 members", b"From: a\nTo: b\nContent-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\n" * 10**6),
    ]
    for number, (_, content) in enumerate(bombs):
        (tmp_path / str(number)).write_bytes(content)
    paths = [tmp_path / str(number) for number in range(len(bombs))]
    result = subprocess.run(
        [sys.executable, "-c", _LIST_UNDER_A_CAP, *paths], cwd=ROOT, capture_output=True, check=True
    )
    for (cause, _), line in zip(bombs, result.stdout.splitlines(), strict=True):
        assert cause in json.loads(line)


def test_nested_archives_share_one_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MAX_MEMBERS", 6)
    three = seven_zipped((f"{number}.png", SMALL) for number in range(3))
    own, *items = records_of(tmp_path / "a.zip", zipped([("a.7z", three), ("b.7z", three)]))
    assert [item.status for item in items] == ["ok"] * 4 + ["error"]
    assert any("Could not be read: 1" in reason for reason in own.reasons)


def test_the_deepest_nesting_that_is_allowed_is_read(tmp_path):
    assert records_of(tmp_path / "a.zip", nested(contents.MAX_NESTING))[-1].width == 40


@pytest.mark.parametrize(
    "make",
    [
        lambda: patched(zipped([("a.png", SMALL)]), 8, "<H", 1),
        lambda: seven_zipped([("a.png", SMALL)], password="secret"),
        lambda: seven_zipped([("a.png", SMALL)], password="secret", header_encryption=True),
        lambda: zipped([("META-INF/manifest.xml", "<manifest:encryption-data/>"), ("Pictures/1.png", b"\7" * 99)]),
        lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(640, b"\0") + "EncryptedPackage".encode("utf-16-le"),
        lambda: b"From: a\nTo: b\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG",
        locked_pdf,
    ],
    ids=["zip", "7z", "7z with hidden names", "odt", "docx", "mail", "pdf"],
)
def test_an_encrypted_file_fails_and_says_so(tmp_path, make):
    (own,) = records_of(tmp_path / "a", make())
    assert (own.status, own.skipped, "encrypted" in own.error) == ("error", False, True)


def test_a_cut_tar_gives_the_members_that_are_there(tmp_path):
    content = tarred([(f"{number}.png", encoded(noise(99, 99, number))) for number in range(3)], "gz")
    own, first, *_ = records_of(tmp_path / "a.tgz", content[: len(content) * 3 // 4])
    assert (own.verdict, first.width) == ("inconclusive", 99)
    assert any("cut short" in reason for reason in own.reasons)


def test_a_damaged_member_costs_no_other(tmp_path):
    content = zipped([("a.png", SMALL), ("b.png", SMALL)], zipfile.ZIP_STORED).replace(b"IDAT", b"IDAX", 1)
    own, broken, sound = records_of(tmp_path / "a.zip", content)
    assert ("damaged" in broken.error, sound.width, own.verdict) == (True, 40, "inconclusive")


_MEMBERS = [("a.png", SMALL), ("b.jpg", encoded(noise(40, 40), "JPEG"))]
_SOUND = [zipped(_MEMBERS), tarred(_MEMBERS), tarred(_MEMBERS, "gz"), seven_zipped(_MEMBERS), mailed(_MEMBERS)]


@pytest.mark.parametrize("sound", [*_SOUND, encoded(Image.new("RGB", (40, 40)), "PDF")], ids=range(6))
@given(places=st.lists(st.floats(0, 1, exclude_max=True), min_size=1, max_size=4), cut=st.booleans())
def test_any_damage_gives_records_in_plain_words(tmp_path, sound, places, cut):
    content = bytearray(sound)
    for place in places:
        content[int(place * len(content))] ^= 0x55
    for record in records_of(tmp_path / "a", content[: int(places[0] * len(content)) + 1] if cut else content):
        assert record.verdict or record.error.startswith(("The ", "No picture", "This ", "Some "))
