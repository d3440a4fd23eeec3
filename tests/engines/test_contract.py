"""What every engine, and the verdict that joins them, must do."""

import math

import numpy as np
import pytest
import torch
from ganscope.engines.verdict.fusion import Fusion
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from ganscope.engines.analysis import LOADERS, Analyser
from ganscope.engines.devices import in_batches
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import write_model
from ganscope.engines.models.store import models_in_use
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.trainers.data.artwork import random_artwork
from ganscope.trainers.evaluation.trials import CHANGES
from tests.pictures import PHOTOS, encoded, noise, photo, portrait

GPUS = [
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")),
    pytest.param("mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs MPS")),
]
logits = st.dictionaries(st.sampled_from(list(ENGINES)), st.floats(-30, 30), min_size=1)


@pytest.fixture(scope="module", params=list(ENGINES))
def engine(request):
    return LOADERS[request.param](models_in_use()[request.param], torch.device("cpu"))


@pytest.fixture(scope="module", params=["shipped", "own spectrum model"])
def fusion(request, tmp_path_factory):
    models = models_in_use()
    if request.param != "shipped":
        own = models["spectrum"]
        own.card.name = "own"
        models["spectrum"] = write_model(tmp_path_factory.mktemp("own") / "own.safetensors", own.card, own.arrays())
    return Fusion(models)


def test_engine_repeats_itself_and_leaves_the_pixels_alone(engine):
    image = portrait()
    first, second = engine.examine(Picture(image)), engine.examine(Picture(image))
    assert math.isfinite(first.logit)
    assert first == second
    assert image == portrait()


@pytest.mark.parametrize("image", [noise(1, 1), noise(127, 300), noise(4000, 2), Image.new("RGB", (300, 300), "teal")])
def test_engine_says_why_it_cannot_judge(engine, image):
    finding = engine.examine(Picture(image))
    assert finding.logit is None
    assert finding.summary.endswith(".")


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
    record = analyse(encoded(drawing.resize((300, 300)), format))
    assert record.verdict != "likely_generated"
    assert record.engines[2].score is None


@pytest.mark.parametrize("seed", range(6))
def test_an_artwork_is_not_accused(analyse, seed):
    record = analyse(encoded(random_artwork(photo(PHOTOS[seed % 4]), np.random.default_rng(seed)), "JPEG", quality=85))
    assert record.verdict != "likely_generated"
    assert record.engines[2].score is None


def test_heavily_compressed_photo_is_never_cleared(analyse):
    assert analyse(encoded(photo(), "JPEG", quality=15)).verdict == "inconclusive"


@pytest.mark.parametrize("change", CHANGES)
def test_no_everyday_change_makes_a_photo_an_accused(analyser, change):
    for name in PHOTOS:
        changed = CHANGES[change](photo(name), np.random.default_rng(0))
        assert analyser.analyse_picture(name, Picture(changed)).verdict != "likely_generated", name


@given(logits, st.sampled_from(REGIMES), st.floats(0, 5))
def test_more_evidence_from_any_engine_never_lowers_the_score(fusion, evidence, regime, more):
    weighed = fusion.weigh(evidence, regime)
    assert weighed.clear_below < weighed.accuse_from
    for engine in evidence:
        assert fusion.weigh(evidence | {engine: evidence[engine] + more}, regime).log_ratio >= weighed.log_ratio - 1e-9


def test_without_the_backbone_the_others_answer_and_say_so(home):
    (home / "downloads" / "checkpoints" / "dinov2-small.safetensors").unlink()
    record = Analyser(Settings.current()).analyse_picture("", Picture(portrait()))
    assert record.score is not None
    assert any("models download dinov2-small" in reason for reason in record.reasons)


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
def test_gpu_scores_equal_the_cpus(analyser, device):
    on_gpu = Analyser(Settings.current(device=device))
    for name in PHOTOS:
        ours, theirs = (one.analyse_picture(name, Picture(photo(name))) for one in (analyser, on_gpu))
        assert theirs.device.startswith(device.upper())
        # Some CPUs work in bfloat16 and int8, and a GPU in float32.
        for cpu, gpu, tolerance in zip(ours.engines, theirs.engines, (0.1, 0.3, 0.5), strict=True):
            assert gpu.logit == (None if cpu.logit is None else pytest.approx(cpu.logit, abs=tolerance))
