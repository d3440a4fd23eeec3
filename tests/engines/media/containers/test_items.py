import base64
import hashlib
import io
import zipfile
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ganscope.app.casework.preview import load_preview, load_thumbnail
from ganscope.app.casework.rows import Row
from ganscope.engines.media.containers import reading, seven_zip
from ganscope.engines.media.containers.contents import Contents, Member
from ganscope.engines.problems import Problem
from ganscope.engines.record import Parent
from ganscope.engines.regions.items import pending, under
from tests.composing import generated, mailed, quick_analyser, real, records_of, seven_zipped, tarred, zipped
from tests.pictures import encoded, write_video

PACKERS = {
    "zip": zipped,
    "zip with bzip2": partial(zipped, compression=zipfile.ZIP_BZIP2),
    "zip with lzma": partial(zipped, compression=zipfile.ZIP_LZMA),
    "tar": tarred,
    **{f"tar.{kind}": partial(tarred, compression=kind) for kind in ("gz", "bz2", "xz")},
    "7z": seven_zipped,
    "eml": mailed,
}
FAKE, PHOTO = encoded(generated()), encoded(real(), "JPEG", quality=90)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def members_of(records):
    return [record.path.removeprefix(records[0].path) for record in records[1:]]


def preview_of(records, item):
    member = item.path.removeprefix(records[0].path)
    return load_preview(Row(1, item.path, item.sha256, member=member, file_sha256=records[0].sha256))


def pdf_of(*pages, **options):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, **options)
    for pictures in pages:
        canvas.drawString(20, 20, "Text is no evidence.")
        for picture in pictures:
            canvas.drawImage(ImageReader(io.BytesIO(picture)), 50, 50, 90, 70)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


@pytest.mark.parametrize("kind", PACKERS)
def test_members_are_judged_as_stored_and_the_worst_is_named(tmp_path, kind):
    content = PACKERS[kind]([("a/photo.jpg", PHOTO), ("notes.txt", b"Some notes."), ("b.png", FAKE)])
    records = own, photo, fake = records_of(tmp_path / "evidence", content)
    assert members_of(records) == ["!/a/photo.jpg", "!/b.png"]
    assert (photo.sha256, fake.sha256) == (sha256(PHOTO), sha256(FAKE))
    assert photo.parent == fake.parent == Parent(own.path, sha256(content))
    assert photo.score == records_of(tmp_path / "alone.jpg", PHOTO)[0].score
    assert (own.verdict, own.items, own.score) == ("likely_generated", 2, fake.score)
    assert "b.png" in own.headline
    assert [preview_of(records, item).data for item in (fake, photo)] == [FAKE, PHOTO]
    with pytest.raises(Problem, match="no picture itself"):
        preview_of(records, own)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("kind", ["zip", "tar", "7z", "eml"])
def test_hostile_and_repeated_names_write_nothing_and_hide_nothing(tmp_path, monkeypatch, kind):
    (folder := tmp_path / "in" / "here").mkdir(parents=True)
    monkeypatch.chdir(folder)
    names = ["../../out.png", str(tmp_path / "absolute.png"), "same.png", "same.png", "a!/b.png"]
    pictures = [encoded(Image.new("L", (9, 9), level)) for level in range(len(names))]
    records = records_of(folder / "evidence", PACKERS[kind](zip(names, pictures, strict=True)))
    assert [item.sha256 for item in records[1:]] == list(map(sha256, pictures))
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["evidence"]


@given(st.lists(st.text(st.sampled_from("a./\\! (2)\0é"), max_size=8), max_size=8))
def test_every_member_gets_a_name_of_its_own_that_stays_inside(names):
    named = Contents("archive", [Member(name, 1, io.BytesIO) for name in names]).by_name()
    assert len(named) == len(names)
    for name in named:
        assert "!/" not in f"{name}/"
        assert not {"", ".", ".."} & set(name.split("/"))


@pytest.mark.parametrize(
    ("mark", "picture"),
    [
        ("[Content_Types].xml", "word/media/image1.png"),
        ("[Content_Types].xml", "xl/media/image1.png"),
        ("[Content_Types].xml", "ppt/media/image1.png"),
        ("META-INF/manifest.xml", "Pictures/1.png"),
    ],
)
def test_an_office_document_gives_its_pictures_without_its_own_preview(tmp_path, mark, picture):
    previews = [("docProps/thumbnail.jpeg", PHOTO), ("Thumbnails/thumbnail.png", PHOTO)]
    records = records_of(tmp_path / "a", zipped([(mark, "<xml/>"), *previews, (picture, FAKE)]))
    assert members_of(records) == [f"!/{picture}"]
    assert any("not the text" in reason for reason in records[0].reasons)


def test_a_pdf_gives_each_picture_once_at_its_stored_size(tmp_path):
    records = own, photo, fake = records_of(tmp_path / "a.pdf", pdf_of([PHOTO], [], [PHOTO, FAKE]))
    assert members_of(records) == ["!/page 1 picture 1", "!/page 3 picture 2"]
    assert photo.sha256 == sha256(PHOTO)
    assert fake.sha256 == sha256(encoded(generated(), "PPM"))
    assert preview_of(records, fake).image.tobytes() == generated().tobytes()
    assert (own.verdict, "page 3" in own.headline) == ("likely_generated", True)


def test_a_picture_written_into_a_mail_s_html_is_found(tmp_path):
    html = b'<img src="https://example.invalid/a.png"><img src="data:image/png;base64,' + base64.b64encode(FAKE) + b'">'
    records = records_of(tmp_path / "a.eml", b"From: a@example.invalid\nTo: b\nContent-Type: text/html\n\n" + html)
    assert [item.sha256 for item in records[1:]] == [sha256(FAKE)]


@pytest.mark.parametrize(
    ("format", "word", "options"),
    [("TIFF", "page", {}), ("PNG", "frame", {}), ("WEBP", "frame", {"lossless": True, "method": 0})],
)
def test_a_later_page_or_frame_decides(tmp_path, format, word, options):
    content = encoded(real(), format, save_all=True, append_images=[generated(), real("rocket")], **options)
    records = own, first, second, _ = records_of(tmp_path / "a", content)
    assert members_of(records) == [f"!/{word} {number}" for number in (1, 2, 3)]
    assert (own.verdict, second.verdict, own.pages) == ("likely_generated", "likely_generated", 3)
    assert f"{word} 2" in own.headline
    assert (own.width, own.spectrum) == (256, first.spectrum)
    assert preview_of(records, second).image.tobytes() == generated().tobytes()
    assert preview_of(records, own).image.tobytes() == real().tobytes()


def test_a_long_animation_is_sampled_and_a_single_odd_frame_is_met(tmp_path):
    frames = [Image.new("L", (20, 20), 200 if number == 77 else number // 4) for number in range(120)]
    for number, frame in enumerate(frames):
        frame.putpixel((number % 20, 0), 255)
    records = records_of(tmp_path / "a.gif", encoded(frames[0], "GIF", save_all=True, append_images=frames[1:]))
    assert {"!/frame 1", "!/frame 78"} <= set(members_of(records))
    assert records[0].items <= 16
    assert any("of its 120 frames" in reason for reason in records[0].reasons)


def test_items_nest_and_each_parent_follows_its_own(tmp_path):
    video = write_video(tmp_path / "v.mp4", [real()] * 2).read_bytes()
    inner = seven_zipped([("in.pdf", pdf_of([FAKE]))])
    records = records_of(tmp_path / "a.eml", mailed([("v.zip", zipped([("v.mp4", video)])), ("b.7z", inner)]))
    own, videos, clip, archive, document, picture = records
    assert picture.path == f"{own.path}!/b.7z!/in.pdf!/page 1 picture 1"
    assert (document.parent, picture.parent.path) == (Parent(archive.path, sha256(inner)), document.path)
    assert {record.verdict for record in (own, archive, document, picture)} == {"likely_generated"}
    assert (videos.verdict, len(clip.frames)) == ("inconclusive", 2)
    assert "b.7z!/in.pdf!/page 1 picture 1" in own.headline
    assert [preview_of(records, item).image.size for item in (clip, picture)] == [(256, 256)] * 2


def test_a_declaration_deep_inside_accuses_the_archive(tmp_path):
    settings = PngInfo()
    settings.add_text("parameters", "a cup\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1, Size: 512x512")
    animation = encoded(real(), "PNG", save_all=True, append_images=[real("rocket")], pnginfo=settings)
    own = records_of(tmp_path / "a.zip", zipped([("a.png", animation)]))[0]
    assert (own.verdict, own.provenance.declares_ai) == ("likely_generated", True)


def test_more_items_need_stronger_evidence(tmp_path):
    few, many = (records_of(tmp_path / "a.zip", zipped((f"{n}.jpg", PHOTO) for n in range(count))) for count in (1, 12))
    assert many[0].threshold > few[0].threshold == pytest.approx(few[1].threshold)


def test_a_twin_is_not_judged_again_and_keeps_its_own_place(tmp_path):
    twin = records_of(tmp_path / "alone.png", FAKE)[0]
    (path := tmp_path / "a.zip").write_bytes(zipped([("b.png", FAKE)]))
    own, item = quick_analyser().analyse_whole(str(path), lambda found, _: twin if found == twin.sha256 else None)
    assert item.engines is twin.engines
    assert (item.path, item.parent.path) == (f"{path}!/b.png", own.path)
    again = quick_analyser().analyse_whole(str(path), lambda found, _: own if found == own.sha256 else None)
    assert len(again) == 2


@pytest.mark.parametrize("root", ["a.zip", "a.zip!/a.zip", None])
def test_items_are_found_under_any_spelling_of_their_file_s_path(tmp_path, root):
    (path := tmp_path / "a.zip!" / "a.zip").parent.mkdir()
    path.write_bytes(zipped([("b.png", FAKE)]))
    own, item = under(quick_analyser().analyse_file(str(path)), root or str(path))
    assert (pending(own), pending(item), item.parent.path) == (False, True, own.path)
    assert quick_analyser().analyse_items(str(path), [item])[0].sha256 == sha256(FAKE)
    assert reading.split_path(f"{path}!/b.png") == (str(path), "!/b.png")


def test_an_archive_that_changed_is_neither_judged_nor_shown(tmp_path):
    records = records_of(path := tmp_path / "a.zip", zipped([("b.png", FAKE)]))
    _, listed = quick_analyser().analyse_file(str(path))
    path.write_bytes(zipped([("b.png", PHOTO)]))
    assert "changed" in quick_analyser().analyse_items(str(path), [listed])[0].error
    with pytest.raises(Problem, match="has changed"):
        preview_of(records, records[1])


def test_showing_many_items_lists_and_unpacks_their_archive_once(tmp_path, monkeypatch):
    pictures = [encoded(Image.new("L", (9, 9), level)) for level in range(150)]
    (path := tmp_path / "a.7z").write_bytes(seven_zipped((f"{n}.png", one) for n, one in enumerate(pictures)))
    passes = []
    unpack_from = seven_zip._Unpacker._unpack_from
    monkeypatch.setattr(seven_zip._Unpacker, "_unpack_from", lambda *given: passes.append(unpack_from(*given)))
    for number, picture in enumerate(pictures):
        member = f"!/{number}.png"
        assert load_preview(Row(1, f"{path}{member}", sha256(picture), member=member)).data == picture
    assert len(passes) == 1


@pytest.mark.parametrize(
    "content",
    [
        zipped([("a.txt", b"text")]),
        zipped([]),
        pdf_of([]),
        mailed([]),
        tarred([("a", b"text")], "gz"),
        b"\x1f\x8b\x08 no",
    ],
    ids=["zip", "empty zip", "pdf", "mail", "tar.gz", "gzip"],
)
def test_a_container_without_pictures_is_skipped(tmp_path, content):
    (own,) = records_of(tmp_path / "a", content)
    assert own.skipped


def test_a_thumbnail_is_small_and_shows_the_picture(tmp_path):
    content = encoded(Image.new("RGB", (3000, 2000), (200, 40, 40)), "JPEG")
    (path := tmp_path / "a.jpg").write_bytes(content)
    thumbnail = load_thumbnail(Row(1, str(path), sha256(content)), 100)
    assert 100 <= thumbnail.height < 200
    assert thumbnail.getpixel((9, 9)) == pytest.approx((200, 40, 40), abs=3)
