"""What every registered engine, and a scan with all of them, must do."""

import math
import pickle
import pkgutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from ganscope.engines.analysis import Analyser
from ganscope.engines.areas.mapping import MapViews, mapper_on
from ganscope.engines.devices import choose_device, in_batches
from ganscope.engines.examiner import Examiner
from ganscope.engines.finding import Finding, engine_of
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.store import models_in_use
from ganscope.engines.problems import Problem
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.trainers.evaluation.trials import CHANGES
from tests.conftest import ROOT
from tests.pictures import PHOTOS, encoded, noise, photo, portrait

GPUS = [
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")),
    pytest.param("mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs MPS")),
]


@pytest.fixture(scope="module", params=list(ENGINES))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def engine(name):
    return pkgutil.resolve_name(ENGINES[name].loader)(models_in_use()[name], torch.device("cpu"))


def test_engines_describe_themselves_without_torch():
    script = (
        "import sys, ganscope.engines.settings as s; s.Settings.current().calibration; print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT).stdout == "False\n"
    assert all(callable(pkgutil.resolve_name(engine.trainer)) and engine.method for engine in ENGINES.values())


@torch.inference_mode()
def test_engine_scores_a_picture_alike_alone_and_in_a_batch_and_leaves_it_alone(name, engine):
    images = [portrait(), portrait().rotate(8, Image.Resampling.BICUBIC)]
    batch = pickle.loads(pickle.dumps([engine.prepare(Picture(image), None) for image in images]))
    (alone,), (first, second) = engine.score(batch[:1]), engine.score(batch)
    assert {engine_of(signal) for signal in alone.logits} == {name}
    assert all(map(math.isfinite, alone.logits.values()))
    assert first.logits == pytest.approx(alone.logits, abs=1e-4)
    assert second.logits != pytest.approx(alone.logits, abs=1e-4)
    assert images[0] == portrait()


@pytest.mark.parametrize("image", [noise(1, 1), noise(127, 300), noise(4000, 2), Image.new("RGB", (300, 300), "teal")])
def test_engine_says_why_it_cannot_judge(engine, image):
    finding = engine.prepare(Picture(image).standard(), None)
    assert isinstance(finding, Finding)
    assert (finding.logits, finding.summary[-1]) == ({}, ".")


@pytest.mark.parametrize(
    "image",
    [noise(1, 1), noise(100, 100), Image.new("RGB", (900, 900), "white"), Image.linear_gradient("L").convert("RGB")],
)
def test_tiny_or_flat_image_is_inconclusive(analyse, image):
    record = analyse(encoded(image))
    assert (record.verdict, record.score) == ("inconclusive", None)


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_drawing_is_not_accused(analyse, format):
    drawing, random = Image.new("RGB", (400, 400), "white"), np.random.default_rng(0)
    for x, y, *colour in random.integers(0, 256, (12, 5)).tolist():
        ImageDraw.Draw(drawing).circle((x + 70, y + 70), 40, tuple(colour), "black", 3)
    assert analyse(encoded(drawing.resize((300, 300)), format)).verdict != "likely_generated"


def test_heavily_compressed_photo_is_never_cleared(analyse):
    assert analyse(encoded(photo(), "JPEG", quality=15)).verdict == "inconclusive"


@pytest.mark.parametrize(("number", "change"), list(enumerate(CHANGES)))
def test_no_everyday_change_makes_a_photo_an_accused(analyser, number, change):
    for name in PHOTOS[number % 2 :: 2]:
        changed = CHANGES[change](photo(name), np.random.default_rng(0))
        assert analyser.analyse_picture(name, Picture(changed)).verdict != "likely_generated", name


def test_a_turn_or_a_mirror_changes_no_score_and_the_face_moves_with_it(analyser):
    image = photo("astronaut").crop((60, 0, 391, 323))
    upright, *turned = (analyser.analyse_picture("", Picture(turn.apply(image))) for turn in ORIENTATIONS)
    for turn, record in zip(ORIENTATIONS[1:], turned, strict=True):
        assert (record.verdict, record.score, record.engines) == (upright.verdict, upright.score, upright.engines)
        nose = turn.points_before(np.add(record.faces[0].landmarks[30], 0.5), (record.width, record.height)) - 0.5
        assert nose == pytest.approx(upright.faces[0].landmarks[30], abs=0.05)


@pytest.mark.parametrize("network", ["dinov2-small", "dinov2-base"])
def test_without_a_backbone_the_others_answer_say_so_and_do_not_clear(home, network):
    (home / "downloads" / "checkpoints" / f"{network}.safetensors").unlink()
    record = Analyser(Settings.current(device="cpu")).analyse_picture("", Picture(portrait()))
    assert record.score is not None
    assert record.verdict == "inconclusive"
    assert any(f"models download {network}" in reason for reason in record.reasons)


def test_running_out_of_gpu_memory_shrinks_the_batch():
    def within(limit):
        def double(batch):
            if len(batch) > limit:
                raise torch.OutOfMemoryError
            return 2 * batch

        return double

    assert in_batches(within(3), np.arange(20), 16).tolist() == list(range(0, 40, 2))
    with pytest.raises(Problem, match="memory"):
        in_batches(within(0), np.arange(20), 16)


@pytest.mark.parametrize("device", GPUS)
def test_gpu_scores_equal_the_cpus_and_barely_depend_on_the_batch(device):
    on_cpu, on_gpu = (Examiner(Settings.current(device=one)) for one in ("cpu", device))
    pictures = [Picture(photo(name)) for name in PHOTOS]
    assert on_gpu.scorer.device.startswith(device.upper())
    for picture, batched in zip(pictures, on_gpu.examine_all(pictures), strict=True):
        assert batched.logits == pytest.approx(on_gpu.examine(picture).logits, abs=0.05)
        # A CPU works in int8, and a GPU in float16.
        assert batched.logits == pytest.approx(on_cpu.examine(picture).logits, abs=0.5)


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_maps_a_picture_as_the_cpu_does(device):
    views = [MapViews.of(Picture(photo(name))) for name in PHOTOS]
    on_cpu, on_gpu = (np.array(list(mapper_on(choose_device(one)).maps(views))) for one in ("cpu", device))
    assert on_gpu == pytest.approx(on_cpu, abs=0.5)
