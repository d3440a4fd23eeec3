import select
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.provenance import image_provenance
from tests.pictures import CORPUS, encoded, needs_corpus, noise, photo
from tests.signing import signed

IPTC = 'xmlns:i="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
WEB_UI = "a duck\nSteps: 15, Sampler: Euler, CFG scale: 5"


def provenance(content):
    return image_provenance(decode_image(content), content)


def with_text(image=None, **texts):
    info = PngImagePlugin.PngInfo()
    for key, text in texts.items():
        info.add_text(key, text)
    return encoded(image or noise(8, 8), pnginfo=info)


@needs_corpus
@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("signed", "untrusted"),
        ("bad_signature", "tampered"),
        ("hash_mismatch", "tampered"),
        ("algorithmic_not_ai", "untrusted"),
    ],
)
def test_credentials_are_told_apart_and_these_declare_no_ai(name, state):
    found = provenance((CORPUS / "formats" / f"c2pa_{name}.jpg").read_bytes())
    assert (found.c2pa.state, found.declares_ai) == (state, False)


@needs_corpus
def test_an_ai_manifest_on_other_pixels_accuses_no_one():
    content = bytearray((CORPUS / "formats" / "c2pa_ai_firefly.jpg").read_bytes())
    assert provenance(bytes(content)).declares_ai
    content[-300] ^= 1
    found = provenance(bytes(content))
    assert (found.c2pa.state, found.declares_ai) == ("tampered", False)


def test_credentials_are_intact_once_their_root_is_trusted(home):
    root, content = signed(encoded(noise(32, 32), "JPEG"))
    assert provenance(content).c2pa.state == "untrusted"
    (home / "trust").mkdir()
    (home / "trust" / "root.pem").write_bytes(root)
    assert provenance(content).c2pa.state == "intact"
    assert provenance(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]).c2pa.state == "tampered"


def test_a_remote_manifest_is_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        xmp = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="" xmlns:dcterms="http://purl.org/dc/terms/"
        dcterms:provenance="http://127.0.0.1:{server.getsockname()[1]}/m.c2pa"/></rdf:RDF></x:xmpmeta>"""
        assert provenance(encoded(noise(8, 8), "JPEG", xmp=xmp.encode())).c2pa.state == "remote"
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize(
    ("xmp", "declares"),
    [
        (f'<d {IPTC} i:DigitalSourceType="{TYPES}trainedAlgorithmicMedia"/>', True),
        (f"<d {IPTC}><i:DigitalSourceType>{TYPES}compositeWithTrainedAlgorithmicMedia</i:DigitalSourceType></d>", True),
        (f'<d {IPTC} i:DigitalSourceType="{TYPES}algorithmicMedia"/>', False),
        ("<d><caption>This is no trainedAlgorithmicMedia</caption></d>", False),
        ("<broken", False),
    ],
)
@pytest.mark.parametrize("format", ["JPEG", "WEBP"])
def test_iptc_source_type(xmp, declares, format):
    assert provenance(encoded(noise(8, 8), format, xmp=xmp.encode())).declares_ai == declares


@pytest.mark.parametrize(
    ("texts", "generator"),
    [
        ({"parameters": WEB_UI}, "Stable Diffusion web UI"),
        ({"prompt": '{"3": {"class_type": "KSampler"}}'}, "ComfyUI"),
        ({"invokeai_metadata": '{"seed": 1}'}, "InvokeAI"),
        ({"Software": "NovelAI"}, "NovelAI"),
        ({"prompt": '{"3": {"class_type": "ImageCrop"}}'}, None),
        ({"prompt": '{"3": {"class_type": "SamplerCustom", "inputs": {"sigmas": ["2", 0]}}}'}, "ComfyUI"),
        ({"prompt": '{"3": {"class_type": "ImageResampler", "inputs": {"width": 512}}}'}, None),
        ({"prompt": '{"3": {"class_type": "ColorSampler", "inputs": 7}}'}, None),
        (
            {"parameters": "ISO 200, f/8", "Comment": "Not made with Stable Diffusion or NovelAI", "prompt": "Smile!"},
            None,
        ),
    ],
)
def test_generators_are_known_by_structure_not_by_name(texts, generator):
    found = provenance(with_text(**texts))
    assert (found.generator, found.declares_ai) == (generator, generator is not None)


def test_a_declaration_sets_the_verdict_and_leaves_the_score(analyse):
    plain, declared = analyse(encoded(photo())), analyse(with_text(photo(), parameters=WEB_UI))
    assert plain.verdict != declared.verdict == "likely_generated"
    assert declared.score == plain.score
    assert "declares an AI origin" in declared.reasons[0]


@given(st.integers(5, 100))
def test_camera_and_jpeg_quality(quality):
    exif = Image.Exif()
    exif.update({0x010F: "Maker", 0x0110: "Model 5", 0x0131: "Darkroom"})
    found = provenance(encoded(noise(8, 8), "JPEG", quality=quality, exif=exif))
    assert (found.camera, found.software, found.jpeg_quality) == ("Maker Model 5", "Darkroom", quality)
