import io
import re
import zipfile
from dataclasses import replace

import pypdf
import pytest
from msgspec import structs
from PIL import Image, ImageChops, ImageCms

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.reports import drawing, maps, scope
from ganscope.app.reports.first_pages import first_pages
from ganscope.app.reports.options import SECTIONS, ReportOptions
from ganscope.app.reports.outlines import annotated, outlines_of
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.claims import Place, Provenance
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.models.card import GeneratorOutcomes
from ganscope.engines.problems import Problem
from ganscope.engines.record import EngineResult, Frame, Outcomes, Parent, Record, Region
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from tests.filing import ACCUSED, file_pictures, file_records, record_of
from tests.pictures import CORPUS, crops, needs_corpus, noise, photo, portrait, write_video


@pytest.fixture
def rows(case):
    """Two accused files, then a picture, its mirror image and another, all inconclusive."""
    file_pictures(case, {"accused1.png": portrait(), "accused2.png": photo("rocket")}, **ACCUSED)
    cat = photo("chelsea")
    return file_pictures(case, {"cat.png": cat, "tac.png": cat.transpose(0), "cup.png": photo()})


def exhibits(text):
    return list(dict.fromkeys(re.findall(r"Exhibit \d+, file \d+: (.+?\.\w+)", text)))


def test_first_page_can_be_read_alone(case, rows, pages):
    case.set_details(examiner="R. Vale", case_id="C-17")
    case.marks.set_finding(rows[:1], "generated")
    first = pages(request="Were they generated?", conclusion="Two were.", lab="Lab 7")[0]
    wanted = [
        *("Lab 7", "C-17", "R. Vale", "The whole case", "Were they generated?", "Two were."),
        *("2 of 5 files likely generated", "1 picture more than once", "generated, 1 file", "not proof"),
        *(
            "Of 400 real ones, 3 were wrongly",
            "diffusion models, 110 were called likely generated, 82 were inconclusive",
        ),
    ]
    assert [text for text in wanted if text not in first] == []


def test_pages_are_numbered_and_the_contents_point_at_them(rows, pages):
    texts = pages()
    assert all(f"Page {number} of {len(texts)}" in text for number, text in enumerate(texts, 1))
    for title in [*SECTIONS.values(), "Exhibit 2, file 2: accused2.png", "Signature"]:
        page = int(re.search(rf"{title} (\d+)", texts[1])[1])
        assert texts[page - 1].count(title) >= (2 if page == 2 else 1)
    assert "Place and date Signature" in texts[-1]


def test_each_hash_is_on_one_line_so_that_a_search_finds_it(case, rows, words):
    hashes = {row.sha256 for row in rows} | {model.sha256 for model in case.settings().models}
    assert hashes <= set(words("r.pdf", sections=["files", "method"]).split())


def test_marked_files_come_first_and_others_need_an_accusation(case, rows, words):
    case.marks.set_finding(rows[2:3], "not_generated")
    case.marks.set_finding(rows[4:], "generated")
    assert exhibits(words()) == ["cup.png", "cat.png", "accused1.png", "accused2.png"]
    assert exhibits(words(exhibits="all"))[-1] == "tac.png"


def test_report_on_one_file_shows_it_whatever_its_verdict(rows, words):
    assert exhibits(words(ids=[rows[4].id])) == ["cup.png"]


def test_sections_can_be_left_out(rows, words):
    text = words(sections=["groups"])
    assert [title for title in SECTIONS.values() if title in text] == ["Copies and near-copies"]
    assert "Best copy" in text
    with pytest.raises(Problem, match="no section photos"):
        ReportOptions(sections=["photos"])


@pytest.mark.parametrize("name", ["r.html", "r.pdf", "r.csv", "r.json"])
def test_report_on_a_selection_says_so_and_names_no_other_file(case, rows, words, name):
    case.marks.set_note(rows[:1], "Elsewhere")
    text = words(name, ids=[rows[2].id, rows[4].id])
    assert "A selection: 2 of the case's 5 files" in text
    assert not re.findall("accused1|tac.png|Elsewhere", text)


def test_case_keeps_the_examiners_texts_and_the_reports_hash(case, rows, report, words):
    written = report("r.json", conclusion="Two were.")
    assert hash_file(written) in list(case.log_entries())[-1].detail
    assert "Two were." in words(sections=[])
    assert "No conclusion was given." in words(sections=[], conclusion="")


def test_150_accused_and_marked_profiles_take_under_40_pages(case, pages):
    pictures = {f"profile_{number:03}.png": crop for number, crop in enumerate(crops(150, 64))}
    rows = file_pictures(case, pictures, **ACCUSED)
    with case.transaction():
        for row in rows:
            case.marks.set_finding([row], "generated")
            case.marks.set_source([row], f"https://example.org/@{row.id}")
            case.marks.set_note([row], "The ears differ.")
    texts = pages()
    assert len(texts) < 40
    assert "more, which the JSON report gives" in " ".join(texts)
    assert sorted(exhibits(" ".join(texts))) == list(pictures)


def test_exhibit_gives_evidence_parts_and_history_on_one_page(case, pages):
    provenance = Provenance(place=Place(51.5, -0.12), serial_number="SN-4471", history=["It was saved twice."])
    regions = [Region("picture", (10, 20, 110, 220), 0.98, "likely_generated")]
    rows = file_pictures(case, {"a.png": portrait()}, **ACCUSED, regions=regions, provenance=provenance)
    case.marks.keep_region(rows[0], Region("area", (0, 0, 130, 130), 0.4, "inconclusive"), case.detail("settings"))
    (page,) = [text for text in pages() if "The signs are strong." in text]
    wanted = [
        *("Evidence for The noise repeats.", "What weakens it It is compressed.", "49 times as likely", "3 of 400"),
        *("Picture 1 100 × 200 px", "Chosen area 1", "51.500000° N", "SN-4471", "It was saved twice.", rows[0].sha256),
    ]
    assert [text for text in wanted if text not in page] == []


def test_region_judged_by_other_models_is_left_out(case, rows, words):
    quick = Settings.current(["spectrum"], device="cpu")
    key = case.detail("settings")
    file_records(case, [record_of(rows[0].path, **ACCUSED)], settings=quick)
    case.marks.keep_region(rows[0], Region("area", (0, 0, 130, 130), 0.4, "inconclusive"), key)
    assert ["Chosen area 1" in words(key=one, sections=["exhibits"]) for one in (key, quick.key)] == [True, False]


def test_details_give_the_views_and_every_tag(case, report, tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "An artist"
    portrait().save(tmp_path / "a.jpg", exif=exif)
    file_records(case, [record_of(tmp_path / "a.jpg", **ACCUSED)])
    page = report("r.html").read_text()
    assert all(
        text in page
        for text in ("Artist: An artist", 'alt="Error level"', 'alt="Noise"', 'alt="Map"', "cannot show that")
    )


def test_map_tints_only_what_looks_generated_and_outlines_what_differs():
    shown = maps.map_over(Image.new("RGB", (80, 40), (100, 100, 100)), Image.new("RGB", (160, 80)))
    red, green, blue = shown.getpixel((5, 20))
    assert red > 150 > 50 > green == blue
    assert shown.getpixel((75, 20)) == (100, 100, 100)
    assert shown.getpixel((70, 20)) == (0, 110, 255)


def test_outline_is_drawn_where_its_region_is_and_on_a_copy():
    clean = Image.new("RGB", (300, 300), "grey")
    record = Record(
        path="", width=600, height=600, regions=[Region("picture", (200, 300, 500, 400), 1, "likely_generated")]
    )
    left, top, right, bottom = ImageChops.difference(annotated(clean, record, outlines_of(record, [])), clean).getbbox()
    assert (left, right, bottom) == (99, 252, 202)
    assert 130 < top < 150


def test_record_from_before_headlines_gives_its_reasons(case, words):
    file_pictures(case, {"a.png": portrait()}, verdict="likely_generated", reasons=["An old reason."])
    assert "An old reason." in words()


def test_video_shows_its_span_and_its_scores(case, report, tmp_path):
    path = write_video(tmp_path / "a.mp4", [portrait()] * 16)
    span = Region("span", (0, 0, 256, 256), 0.98, "likely_generated", 1.0, 1.9)
    frames = [Frame(0, 0.1), Frame(0.5, None), Frame(1.5, 0.98)]
    facts = {"width": 256, "height": 256, "frames": frames, "shown_seconds": 1.5, "regions": [span]}
    file_records(case, [Record(path=str(path), sha256=hash_file(path), **facts, **ACCUSED)])
    page = report("r.html").read_text()
    assert all(text in page for text in ("The frames from 1.0 to 1.9 s", "The frame at 1.5 s", "accused spans shaded"))


@pytest.mark.parametrize("own_width", [None, 64])
def test_accused_item_is_shown_and_not_the_file_that_holds_it(case, words, tmp_path, own_width):
    noise(64, 64).save(tmp_path / "inner.png")
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "inner.png", "inner.png")
    own = Record(path=str(path), sha256=hash_file(path), items=1, width=own_width, **ACCUSED)
    item = record_of(tmp_path / "inner.png", **ACCUSED, parent=Parent(own.path, own.sha256))
    rows = file_records(case, [own], [structs.replace(item, path=f"{path}!/inner.png")])
    text = words(ids=[rows[0].id])
    assert exhibits(text) == ["a.zip"]
    assert "Exhibit 1, file 2: a.zip!/inner.png" in text
    assert all(wanted in text for wanted in ("1 of 1 file likely", "1 of 1 item", "unmarked", f"{path}\n{own.sha256}"))


def test_changed_file_is_not_shown_and_the_first_page_warns(rows, pages):
    noise(9, 9).save(rows[0].path)
    texts = pages()
    assert "since the analysis: 1 file" in texts[0]
    assert "No figures: The file has changed" in " ".join(texts)


def test_listing_says_when_a_verdict_rests_on_a_declaration(case, rows, words):
    declared = ACCUSED | {"score": 0.1, "provenance": Provenance(declares_ai=True)}
    file_pictures(case, {"declared.png": noise(64, 64)}, **declared)
    assert words().count("Declared in its metadata") == 1


def test_validation_names_each_generator_only_for_the_models_that_were_measured(case, rows, words, monkeypatch):
    settings = Settings.current(device="cpu")
    outcomes = {"original": Outcomes(200, 150, 4), "shared": Outcomes(200, 80, 6)}
    members = {engine: settings.by_kind[engine].sha256 for engine in settings.running}
    fusion = settings.by_kind["fusion"]
    card = structs.replace(fusion.card, members=members, generators=[GeneratorOutcomes("Daub 3", "today", outcomes)])
    monkeypatch.setattr(scope, "list_models", lambda: ([replace(fusion, card=card)], []))
    assert re.search(r"Daub 3\s+200\s+25% .*\s+2.0% .*\s+60% ", words(sections=["method"]))
    file_records(case, [record_of(rows[0].path)], settings=Settings.current(["spectrum"], device="cpu"))
    text = words(sections=["method"])
    assert "Daub 3" not in text
    assert "No measurement by generator" in text


def test_engine_describes_itself_in_the_report(case, words, monkeypatch):
    toy = replace(ENGINES["spectrum"], title="Toy", method="The toy engine counts red pixels.")
    monkeypatch.setitem(ENGINES, "spectrum", toy)
    file_pictures(case, {"a.png": portrait()}, **ACCUSED, engines=[EngineResult("spectrum", 0.75, "")])
    text = words()
    assert toy.method in text
    assert "Toy 0.75" in text


def test_empty_case_gives_a_report(pages):
    assert "The case holds no files." in pages()[0]


def test_preview_shows_the_pages_and_leaves_no_trace(case, rows):
    before = list(case.log_entries())
    plain, concluded = (finish(first_pages(case.path, ReportOptions(conclusion=text))) for text in ("", "Two were."))
    assert Image.open(io.BytesIO(plain[0])).size == (804, 1137)
    assert len(plain) >= 4
    assert plain[2] == concluded[2]
    assert plain[0] != concluded[0]
    assert (list(case.log_entries()), case.detail("conclusion")) == (before, "")


def test_pictures_drawn_in_several_processes_are_the_same_and_in_order(rows, report, monkeypatch):
    def pictures(name):
        return [
            line
            for line in report(name, sections=["sheet", "groups", "exhibits"]).read_text().splitlines()
            if line.startswith("<img ")
        ]

    alone = pictures("alone.html")
    monkeypatch.setattr(drawing, "_FILES_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(drawing, "default_jobs", lambda: 2)
    assert len(alone) == 5 + 2 + 2 * 2
    assert pictures("shared.html") == alone


def test_scanned_face_gets_every_figure(ganscope, tmp_path):
    portrait().save(tmp_path / "a.png")
    ganscope("scan", tmp_path / "a.png", "--case", tmp_path / "b.ganscope", "--engines", "spectrum,landmarks")
    ganscope("report", tmp_path / "b.ganscope", "--out", tmp_path / "r.pdf", "--file", tmp_path / "a.png")
    pages = pypdf.PdfReader(tmp_path / "r.pdf").pages
    assert any(re.search(r"The picture\s+Map\s+Error level", page.extract_text()) for page in pages)
    (page,) = [page for page in pages if "unmarked" in page.extract_text()]
    assert sorted(image.image.width for image in page.images) == [902, 902, 1350]


@needs_corpus
def test_colour_profile_applies_to_display_alone():
    path = CORPUS / "formats" / "jpeg_adobe_rgb.jpg"
    preview = load_preview(Row(1, str(path), hash_file(path)))
    expected = ImageCms.profileToProfile(
        preview.image, io.BytesIO(preview.image.info["icc_profile"]), ImageCms.createProfile("sRGB")
    )
    assert preview.rendered(2000).tobytes() == expected.tobytes() != preview.image.tobytes()
