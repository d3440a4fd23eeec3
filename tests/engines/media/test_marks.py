import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.media.declarations.watermark import MESSAGES, invisible_watermark
from tests.engines.media.carriers import provenance
from tests.pictures import PHOTOS, encoded, noise, photo

WEB_UI = b"a duck\nSteps: 15, Sampler: Euler, Seed: 7"
NOVEL_AI = json.dumps(
    {"Software": "NovelAI", "Comment": json.dumps({"prompt": "a duck", "steps": 9, "seed": 7})}
).encode()


def hiding(signature, body):
    pixels = np.array(noise(48, 64).convert("RGBA")).swapaxes(0, 1).copy()
    carrier = pixels[..., 3:] if b"png" in signature else pixels[..., :3]
    bits = np.unpackbits(np.frombuffer(signature + (8 * len(body)).to_bytes(4) + body, np.uint8))
    values = carrier.flatten()
    values[: len(bits)] = values[: len(bits)] & 254 | bits
    carrier[:] = values.reshape(carrier.shape)
    return Image.fromarray(pixels.swapaxes(0, 1))


def watermarked(image, message, blue=2):
    """Block by block, as the generators' own code does it on the low band of a Haar transform."""
    pixels, bits = np.array(image, float), np.unpackbits(np.frombuffer(message, np.uint8))
    weights = np.array([0.299, 0.587, 0.114])[:: 1 if blue == 2 else -1]
    chroma = 0.492 * (pixels[..., blue] - pixels @ weights) + 128
    corners = [(y, x) for y in range(0, image.height - 7, 8) for x in range(0, image.width - 7, 8)]
    for number, (y, x) in enumerate(corners):
        low_band = chroma[y : y + 8, x : x + 8].reshape(4, 2, 4, 2).sum(axis=(1, 3)).ravel() / 2
        cell = low_band[1:].argmax() + 1
        change = ((low_band[cell] // 36 + 0.25 + 0.5 * bits[number % len(bits)]) * 36 - low_band[cell]) / 2
        top, left = y + cell // 4 * 2, x + cell % 4 * 2
        pixels[top : top + 2, left : left + 2, [blue, 1]] += change * np.array([2.032, -0.395])
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
@pytest.mark.parametrize(
    ("signature", "body", "tool"),
    [
        (b"stealth_pnginfo", WEB_UI, "Stable Diffusion web UI"),
        (b"stealth_pngcomp", gzip.compress(NOVEL_AI, mtime=0), "NovelAI"),
        (b"stealth_rgbinfo", WEB_UI, "Stable Diffusion web UI"),
        (b"stealth_rgbcomp", gzip.compress(WEB_UI, mtime=0), "Stable Diffusion web UI"),
    ],
    ids=["alpha", "alpha, packed", "colours", "colours, packed"],
)
def test_settings_hidden_in_the_lowest_bits_are_read(signature, body, tool, format):
    found = provenance(encoded(hiding(signature, body), format, lossless=True))
    assert (found.declares_ai, found.generator, found.prompt, found.seed) == (True, tool, "a duck", "7")


@pytest.mark.parametrize("signature", [b"stealth_pnginfo", b"stealth_pngcomp"])
def test_other_hidden_text_declares_nothing(signature):
    found = provenance(encoded(hiding(signature, b"Meet me at noon")))
    assert (found.declares_ai, len(found.suspicions)) == (False, 1)


@pytest.mark.parametrize("blue", [2, 0])
@pytest.mark.parametrize("tool", MESSAGES)
def test_each_invisible_watermark_is_found_with_its_chance_of_a_false_match(tool, blue):
    image = watermarked(photo("astronaut").crop((0, 0, 403, 325)), MESSAGES[tool], blue)
    found = provenance(encoded(image, compress_level=0))
    assert (found.declares_ai, found.generator) == (True, tool)
    assert "by chance in under 1 of 40,000,000" in found.declarations[0]


def test_another_message_in_the_same_scheme_is_no_generators():
    assert not list(invisible_watermark(watermarked(photo("astronaut"), b"(c)Ann")))


@given(st.sampled_from([*PHOTOS, "flat", "stripes"]), st.integers(1, 900), st.integers(1, 900))
def test_unmarked_pictures_match_no_watermark(name, width, height):
    source = {"flat": Image.new("RGB", (1, 1), "teal"), "stripes": noise(48, 1, width)}.get(name) or photo(name)
    assert not list(invisible_watermark(source.resize((width, height), Image.Resampling.NEAREST)))
