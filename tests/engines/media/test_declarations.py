import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ganscope.engines.media.declarations.rules import statements_in
from ganscope.engines.media.declarations.source_types import VOCABULARY
from ganscope.engines.media.metadata.fields import Field, Metadata
from tests.engines.media.carriers import (
    EXIF_CARRIERS,
    IPTC_CARRIERS,
    SMALL,
    TEXT_CARRIERS,
    XMP_CARRIERS,
    exif,
    iptc,
    provenance,
    video,
    with_samsung_block,
    with_segment,
    xmp,
)
from tests.engines.media.generators import AIGC, WEB_UI, graph, layout, node, outcome, settings, with_texts
from tests.pictures import encoded, photo
from tests.signing import TYPES

UUID = "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"
SETTINGS = [
    ("Stable Diffusion web UI", "parameters", WEB_UI),
    ("SD.Next", "parameters", "a duck\nSteps: 20, Size: 8x8, Sampler: Euler a, Seed: 7, App: SD.Next, Model: pond"),
    ("ComfyUI", "prompt", graph()),
    ("ComfyUI", "comment", json.dumps({"prompt": graph()})),
    ("SwarmUI", "parameters", f'{{"sui_image_params": {settings(swarm_version="0.9")}}}'),
    ("Fooocus", "parameters", settings(adm_guidance="(1.5, 0.8, 0.3)")),
    ("mflux", "comment", settings(mflux_version="0.9")),
    (None, "parameters", settings()),
]


@pytest.mark.parametrize("carrier", TEXT_CARRIERS)
def test_settings_are_found_in_every_field_of_every_container(carrier):
    for tool, key, text in SETTINGS:
        found = provenance(TEXT_CARRIERS[carrier](key, text))
        assert (outcome(found), found.generator) == ("generated", tool)
        assert (found.prompt, found.model, found.seed) == ("a duck", "pond", "7"), tool
    assert outcome(provenance(TEXT_CARRIERS[carrier]("AIGC", f'{{"AIGC": {AIGC}}}'))) == "generated"
    assert outcome(provenance(TEXT_CARRIERS[carrier]("comment", "Not by Midjourney or Stable Diffusion"))) == "nothing"


@pytest.mark.parametrize("carrier", XMP_CARRIERS)
def test_labels_in_xmp_are_found_in_every_container(carrier):
    for properties, expected in [
        ({"DigitalSourceType": TYPES + "trainedAlgorithmicMedia"}, "generated"),
        ({"DigitalSourceType": TYPES + "compositeSynthetic"}, "edited"),
        ({"DigitalSourceType": TYPES + "digitalCapture"}, "nothing"),
        ({"AISystemUsed": "Dreamer"}, "generated"),
        ({"AIGC": AIGC}, "generated"),
        ({"Credit": "Made with Google AI"}, "generated"),
        ({"Credit": "Edited with Google AI"}, "edited"),
        ({"Credit": "Apple Photos Clean Up"}, "edited"),
        ({"description": f"a duck --ar 4:3 Job ID: {UUID}"}, "generated"),
        ({"CreatorTool": "Adobe Firefly"}, "suspected"),
    ]:
        assert outcome(provenance(XMP_CARRIERS[carrier](xmp(**properties)))) == expected, properties


@given(st.integers(2**16, 2**32 - 1))
def test_a_number_that_points_out_of_its_exif_hides_no_stamp(offset):
    block = bytearray(exif(Make="Ideogram AI", XResolution=72))
    struct.pack_into("<I", block, block.index(struct.pack("<HHI", 282, 5, 1)) + 8, offset)
    assert provenance(with_segment(0xE1, bytes(block))).declares_ai


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("carrier", EXIF_CARRIERS)
def test_stamps_in_exif_are_found_in_every_container_and_are_no_camera(carrier, order):
    novel_ai = b"ASCII\0\0\0" + json.dumps({"Comment": settings()}).encode()
    for tags, expected, tool in [
        ({"MakerNote": b"OpenAI--ImageGeneration--generation-abc"}, "generated", "DALL·E 2"),
        ({"Make": "Ideogram AI"}, "generated", "Ideogram"),
        ({"Software": "AI generated;txt2img;flux", "Make": "Black Forest Labs", "Model": "dev"}, "generated", "FLUX"),
        ({"Software": "AI generated;img2img;flux", "Make": "Black Forest Labs"}, "edited", "FLUX"),
        ({"Software": "NovelAI Diffusion V4.5", "UserComment": novel_ai}, "generated", "NovelAI"),
        ({"Artist": UUID, "ImageDescription": "Signature: " + "Ab+/" * 30}, "generated", "Grok"),
        ({"Make": "Prompt: " + graph(), "Model": "workflow:" + layout(0)}, "generated", "ComfyUI"),
        ({"Model": "prompt:" + json.dumps({"1": node("ImageCrop")})}, "suspected", None),
        ({"Software": "ChatGPT"}, "suspected", None),
    ]:
        found = provenance(EXIF_CARRIERS[carrier](exif(order, **tags)))
        assert (outcome(found), found.generator, found.camera) == (expected, tool, None), tags


@pytest.mark.parametrize("carrier", IPTC_CARRIERS)
def test_a_credit_in_iptc_declares_and_a_keyword_does_not(carrier):
    assert outcome(provenance(IPTC_CARRIERS[carrier](iptc(110, "Made with Google AI")))) == "generated"
    assert outcome(provenance(IPTC_CARRIERS[carrier](iptc(25, "Made with Google AI")))) == "nothing"


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize(("kind", "expected"), [(1, "edited"), (8, "edited"), (0, "nothing")])
def test_samsung_marks_an_edit_after_the_end_of_the_picture(format, kind, expected):
    content = with_samsung_block(encoded(SMALL, format), b"PEg_Info", b'{"genAIType":%d}' % kind)
    assert outcome(provenance(content)) == expected


def test_each_term_of_the_vocabulary_has_its_outcome():
    found = {
        term: outcome(provenance(XMP_CARRIERS["JPEG"](xmp(DigitalSourceType=TYPES + term)))) for term in VOCABULARY
    }
    assert {term: one for term, one in found.items() if one != "nothing"} == {
        "trainedAlgorithmicMedia": "generated",
        "compositeWithTrainedAlgorithmicMedia": "edited",
        "compositedWithTrainedAlgorithmicMedia": "edited",
        "compositeSynthetic": "edited",
        "virtualRecording": "suspected",
        "trainedAlgorithmicData": "suspected",
    }


def pantry(term):
    return f'<p:Pantry><rdf:Bag><rdf:li><rdf:Description p:DigitalSourceType="{TYPES}{term}"/></rdf:li></rdf:Bag></p:Pantry>'


AS_RESOURCE = f'<p:DigitalSourceType rdf:resource="{TYPES}trainedAlgorithmicMedia"/>'


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        (xmp(pantry("digitalCapture"), DigitalSourceType="trainedAlgorithmicMedia"), "generated"),
        (xmp(pantry("trainedAlgorithmicMedia"), DigitalSourceType="digitalCapture"), "suspected"),
        (xmp(pantry("trainedAlgorithmicMedia")), "edited"),
        (xmp(AS_RESOURCE), "generated"),
        (xmp(AS_RESOURCE).replace(b"rdf:", b"ns1:").replace(b":rdf", b":ns1"), "generated"),
        (xmp(AS_RESOURCE).replace(b'""?>', b'""??>'), "generated"),
        (xmp("<p:title>Tom & Jerry \x01</p:title>" + AS_RESOURCE), "generated"),
        (xmp(AS_RESOURCE)[:-40], "generated"),
        (xmp(AS_RESOURCE + "<a>" * 1000), "generated"),
        (xmp(AS_RESOURCE).decode().encode("utf-16"), "generated"),
        (
            b'<!DOCTYPE x [<!ENTITY e "trainedAlgorithmicMedia">]>'
            + xmp("<p:DigitalSourceType>&e;</p:DigitalSourceType>"),
            "nothing",
        ),
        (xmp(subject="trainedAlgorithmicMedia", description="AI generated? No: DALL-E is not my thing"), "nothing"),
        (xmp(AISystemUsed="None"), "nothing"),
        (xmp(AISystemUsed="Topaz DeNoise AI"), "suspected"),
        (xmp(AISystemUsed="Polisher", DigitalSourceType="algorithmicallyEnhanced"), "suspected"),
        (xmp(AISystemUsed="Dreamer", DigitalSourceType="compositeSynthetic"), "edited"),
        (xmp(Credit="Edited with Google AI", DigitalSourceType="algorithmicallyEnhanced"), "suspected"),
        (xmp(AIGC=AIGC.replace('"1"', '"3"')), "suspected"),
        (xmp(AIGC=AIGC.replace('"1"', '"0"')), "nothing"),
        (xmp(description=f"Wedding prints. Job ID: {UUID}"), "nothing"),
        (xmp(description=WEB_UI, CreatorTool="Draw Things"), "generated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_xmp_amounts_to(packet, expected):
    assert outcome(provenance(XMP_CARRIERS["JPEG"](packet))) == expected


FROM_PHOTO = node("VAEEncode", pixels=["photo", 0])


@pytest.mark.parametrize(
    ("texts", "expected", "tool"),
    [
        ({"parameters": WEB_UI + ", Denoising strength: 0.4"}, "edited", "Stable Diffusion web UI"),
        (
            {"parameters": WEB_UI + ", Denoising strength: 0.4, Hires upscale: 2"},
            "generated",
            "Stable Diffusion web UI",
        ),
        ({"parameters": "Postprocess upscale by: 2, Postprocess upscaler: Lanczos"}, "nothing", None),
        ({"Comment": "Embroidery class. Teacher: Ann, Steps: 12, Sampler: cross-stitch"}, "nothing", None),
        ({"Comment": "Steps: 9000, Model: Ann, Size: 38"}, "nothing", None),
        ({"Comment": '{"prompt": "Smile!", "steps": 3}', "prompt": "Smile!"}, "nothing", None),
        ({"invokeai_metadata": '{"seed": 1}'}, "generated", "InvokeAI"),
        ({"invokeai_metadata": '{"seed": 1, "generation_mode": "sdxl_inpaint"}'}, "edited", "InvokeAI"),
        ({"invokeai_metadata": '{"upscale_model": "ESRGAN"}'}, "nothing", None),
        ({"Dream": '"a duck" -s 50 -S 7 -W 512'}, "generated", "InvokeAI"),
        ({"Dream": "I flew"}, "nothing", None),
        ({"Software": "NovelAI"}, "generated", "NovelAI"),
        (
            {"prompt": "a", "seed": "1", "num_inference_steps": "9", "use_stable_diffusion_model": "b"},
            "generated",
            "Easy Diffusion",
        ),
        ({"prompt": graph(FROM_PHOTO, 0.5)}, "edited", "ComfyUI"),
        ({"prompt": graph(FROM_PHOTO, 0)}, "suspected", None),
        ({"prompt": graph(copy=node("SaveImage", images=["photo", 0]))}, "suspected", None),
        ({"prompt": json.dumps({"1": node("OpenAIGPTImage1", prompt="a duck")})}, "generated", "ComfyUI"),
        ({"prompt": json.dumps({"1": node("SamplerCustom", sigmas=["2", 0])})}, "generated", "ComfyUI"),
        ({"prompt": json.dumps({"1": node("GeminiNode", prompt="Describe this")})}, "suspected", None),
        ({"prompt": json.dumps({"1": node("ImageResampler", width=512)})}, "suspected", None),
        ({"prompt": '{"3": {"class_type": "ColorSampler", "inputs": 7}}'}, "suspected", None),
        ({"prompt": json.dumps({"1": node("ImageUpscaleWithModel")}), "workflow": layout(0)}, "suspected", None),
        ({"workflow": layout(0)}, "generated", "ComfyUI"),
        ({"workflow": layout(4)}, "suspected", None),
        ({"AIGC": AIGC}, "generated", None),
        ({"Software": "Imagen Lightroom plug-in", "Make": "Firefly MV"}, "nothing", None),
    ],
)
def test_generators_are_known_by_structure_not_by_name(texts, expected, tool):
    found = provenance(with_texts(**texts))
    assert (outcome(found), found.generator) == (expected, tool)


def test_china_label_in_a_segment_or_a_video_tag():
    for content in (
        with_segment(0xEB, b"AIGC" + AIGC.encode()),
        video("mp4", {"AIGC": AIGC}),
        video("matroska", {"AIGC": AIGC}),
    ):
        assert outcome(provenance(content)) == "generated"


def test_a_picture_that_is_merely_carried_declares_nothing():
    generated = XMP_CARRIERS["JPEG"](xmp(DigitalSourceType="trainedAlgorithmicMedia"))
    assert outcome(provenance(encoded(SMALL, "JPEG") + generated)) == "nothing"


def test_a_declaration_sets_the_verdict_and_leaves_the_score(analyse):
    png = encoded(photo().reduce(2))
    plain, declared, named = (
        analyse(one) for one in (png, with_texts(png, parameters=WEB_UI), with_texts(png, Software="ChatGPT"))
    )
    assert plain.verdict != declared.verdict == "likely_generated"
    assert declared.score == plain.score == named.score
    assert "declares an AI origin" in declared.reasons[0]
    assert named.verdict == "inconclusive"
    assert any("ChatGPT" in reason for reason in named.reasons)


_KEYS = st.sampled_from(
    [
        "prompt",
        "steps",
        "seed",
        "model",
        "class_type",
        "inputs",
        "nodes",
        "links",
        "last_node_id",
        "id",
        "type",
        "mode",
        "link",
        "Label",
        "denoise",
        "positive",
        "1",
    ]
)
_JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.floats() | st.sampled_from(["KSampler", "SaveImage", "1", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=6),
)


@given(st.lists(st.dictionaries(_KEYS, _JSON), max_size=8))
def test_no_shape_of_json_breaks_a_rule(objects):
    fields = [Field("PNG", name, json.dumps(one)) for one in objects for name in ("AIGC", "invokeai_metadata")]
    assert all(statement.sentence.endswith(".") for statement in statements_in(Metadata(fields)))
