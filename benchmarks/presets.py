"""The simulator presets: their time and accuracy from 250 real photos, and `quick`'s memory on a large folder."""

import re
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import SUMMER_PHOTOS, measured_run, print_table, run_parts
from benchmarks.experiments import pick
from benchmarks.inputs import camera_photos, encoded
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.settings import Settings
from ganscope.trainers.evaluation.summary import decided_trial, summarise
from ganscope.trainers.evaluation.trials import run_trials


def train_and_test(preset: str, seeds: int, corpus: Path) -> None:
    tests = [sample for fake in (False, True) for sample in pick(corpus / "test", fake, "cyclegan-official")]

    def line(seed: int) -> tuple[object, ...]:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "model.safetensors"
            seconds, megabytes = measured_run(
                "train", "simulator", SUMMER_PHOTOS, "--preset", preset, "--seed", seed, "--out", out
            )
            settings = Settings.current(["spectrum"], [out])
            attempts, _ = finish(run_trials(tests, ["original"], settings, 1))
            result = summarise("", [decided_trial(attempt, settings.calibration) for attempt in attempts], {})
        real, fake = (f"{group.likely_generated.value:.0%}" for group in result.groups[:2])
        cost = f"{seconds / 60:.1f}", f"{megabytes:.0f}"
        return seed, *cost, f"{result.balanced_accuracy:.1%}", real, fake, f"{result.auroc.value:.3f}"

    header = ("Seed", "Minutes", "Peak MB", "Balanced accuracy", "False alarms", "Detections", "AUROC")
    print_table(f"`{preset}` on the official CycleGAN sources", header, map(line, range(seeds)))


def large_folder(corpus: Path) -> None:
    """5,000 different 12-megapixel JPEGs, made cheaply by shuffling the strips between one photo's restart markers."""
    image = load_picture(camera_photos(corpus)[0]).image.resize((4000, 3072))
    content = encoded(image, "JPEG", quality=80, restart_marker_rows=8)
    start = content.index(b"\xff\xda") + 14
    strips, random = re.split(rb"\xff[\xd0-\xd7]", content[start:-2]), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        (photos := Path(name) / "photos").mkdir()
        for number in range(5000):
            body = b"".join(
                strips[index] + bytes([0xFF, 0xD0 + place % 8])
                for place, index in enumerate(random.permutation(len(strips)))
            )
            (photos / f"{number}.jpg").write_bytes(content[:start] + body[:-2] + b"\xff\xd9")
        _, megabytes = measured_run("train", "simulator", photos, "--out", Path(name) / "quick.safetensors")
    print_table("`quick` on 5,000 12-megapixel photos", ("Peak MB",), [(f"{megabytes:.0f}",)])


if __name__ == "__main__":
    run_parts(
        __doc__,
        {
            "quick": partial(train_and_test, "quick", 3),
            "thorough": partial(train_and_test, "thorough", 1),
            "large_folder": large_folder,
        },
    )
