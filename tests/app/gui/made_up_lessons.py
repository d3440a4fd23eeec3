"""Stand-ins for the teaching jobs, with the same arguments and results."""

import numpy as np

from ganscope.engines.files import write_whole
from ganscope.engines.jobs.progress import Progress
from ganscope.engines.models.file import read_model
from ganscope.trainers.backbone.lessons import Change, Taught
from tests.conftest import ROOT


def _lesson(run, simulated):
    write_whole(run.out, (ROOT / "tests" / "fixtures" / "model-1.safetensors").read_bytes())
    return Taught(read_model(run.out), Change(10, 40, 50), Change(0, 1, 20), None, None, simulated)


def teach(examples, reals, run):
    yield Progress("Reading", 1, 1)
    return _lesson(run, simulated=False)


def autoencoder(photos, run):
    pixels = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    yield Progress("Reconstructing photos", 1, 1, preview=(pixels, pixels // 2))
    return _lesson(run, simulated=True)


def estimate_seconds(device):
    yield Progress("Timing this machine", 0, 0)
    return 300, "CPU"
