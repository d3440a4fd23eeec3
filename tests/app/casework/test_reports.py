import csv
import io
import json
from html.parser import HTMLParser

import pypdf
import pytest
from PIL import ImageCms, PngImagePlugin

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.app.reports import document
from ganscope.app.reports.write import write_report
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from tests.pictures import CORPUS, needs_corpus, portrait

NAMES = ["=1+2.jpg", "<img src=x>.jpg", "证据 & <b>.jpg"]
NOTE = "@SUM(1) <script>alert(1)</script>"


@pytest.fixture
def report(case, folder, scan_into, tmp_path):
    for name in NAMES:
        portrait().save(folder / name)
    (folder / "broken.png").write_bytes(b"")
    settings = Settings.current(device="cpu")
    scan_into(settings)
    case.set_details(examiner="=E1", case_id="C<1>")
    case.set_note(case.rows(settings.key)[0], NOTE)

    def write(name, **options):
        finish(write_report(case.path, tmp_path / name, **options))
        return tmp_path / name

    return write


def assert_complete(text, case):
    squeezed = "".join(text.split())
    hashes = [row.sha256 for row in case.rows("") if row.sha256] + [model.sha256 for model in case.settings().models]
    topics = ["C<1>", "=E1", "GANscope 0.", "Likelihood ratio", "Error rates", "Method", "Limits", "The file is empty."]
    assert [wanted for wanted in [*NAMES, NOTE, *hashes, *topics] if "".join(wanted.split()) not in squeezed] == []


def test_html_is_self_contained_and_names_stay_text(report, case):
    texts, tags, parser = [], [], HTMLParser()
    parser.handle_data, parser.handle_starttag = (
        texts.append,
        lambda tag, attributes: tags.append((tag, dict(attributes))),
    )
    parser.feed(report("r.html").read_text())
    assert_complete("".join(texts), case)
    assert not {"script", "b", "link", "a"} & {tag for tag, _ in tags}
    assert [attributes["src"][:15] for tag, attributes in tags if tag == "img"] == ["data:image/jpeg"] * 8


def test_pdf_holds_the_same_text_and_a_figure_an_item(report, case):
    pages = pypdf.PdfReader(report("r.pdf")).pages
    # Without a Chinese font on this machine, the name is spelt out.
    assert_complete("".join(page.extract_text() for page in pages).replace("\\u8bc1\\u636e", "证据"), case)
    assert sum(len(page.images) for page in pages) == 8


def test_pdf_lists_each_hash_on_one_line_so_that_a_search_finds_it(report, case):
    listing = "".join(page.extract_text() for page in pypdf.PdfReader(report("r.pdf")).pages).partition("Method")[0]
    hashes = {row.sha256 for row in case.rows("") if row.sha256}
    assert hashes
    assert hashes <= set(listing.split())


def test_csv_cells_are_never_formulas(report):
    with report("r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["note"], rows[0]["examiner"]) == (9, f"'{NOTE}", "'=E1")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]


def test_json_of_one_item_and_of_a_changed_file(report, case, folder):
    (folder / "000.png").write_bytes(b"changed")
    written = report("r.json", ids=[1])
    (item,) = json.loads(written.read_text())["items"]
    assert (item["note"], item["integrity"], item["status"]) == (NOTE, "changed", "ok")
    assert hash_file(written) in list(case.log_entries())[-1].detail
    assert "No figures: The file has changed" in report("r.html", ids=[1]).read_text()


def test_listing_says_when_a_verdict_rests_on_a_declaration(case, folder, scan_into, tmp_path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Software", "NovelAI")
    portrait().save(folder / "declared.png", pnginfo=texts)
    scan_into()
    finish(write_report(case.path, tmp_path / "r.html"))
    assert (tmp_path / "r.html").read_text().count("Declared in its metadata") == 1


def test_report_never_overwrites_evidence(case, folder, scan_into):
    (folder / "ledger.csv").write_text("evidence")
    scan_into()
    with pytest.raises(Problem, match="never overwritten"):
        finish(write_report(case.path, folder / "ledger.csv"))
    assert (folder / "ledger.csv").read_text() == "evidence"


@needs_corpus
def test_colour_profile_applies_to_display_alone():
    path = CORPUS / "formats" / "jpeg_adobe_rgb.jpg"
    preview = load_preview(Row(1, str(path), hash_file(path)))
    expected = ImageCms.profileToProfile(
        preview.image, io.BytesIO(preview.image.info["icc_profile"]), ImageCms.createProfile("sRGB")
    )
    assert preview.rendered(2000).tobytes() == expected.tobytes() != preview.image.tobytes()


def test_figures_drawn_in_several_processes_are_the_same_and_in_order(report, monkeypatch):
    def figures(name):
        return [line for line in report(name).read_text().splitlines() if line.startswith("<img ")]

    alone = figures("alone.html")
    monkeypatch.setattr(document, "_FIGURES_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(document, "default_jobs", lambda: 2)
    assert len(alone) == 8
    assert figures("shared.html") == alone
