"""A head for the autoencoder's traces, from real photos alone. A few reconstructions are enough for frozen features."""

import time
from dataclasses import replace

import numpy as np
from PIL import Image

from ganscope.engines.devices import choose_device, device_name
from ganscope.engines.jobs.progress import Progress, Work, as_part
from ganscope.engines.models.card import SIMULATED
from ganscope.engines.problems import Problem
from ganscope.trainers.backbone.lessons import LEAST_EXAMPLES, Taught
from ganscope.trainers.backbone.teaching import teach
from ganscope.trainers.data.dataset import Sample
from ganscope.trainers.run import Run
from ganscope.trainers.simulators.autoencoder import Autoencoder
from ganscope.trainers.simulators.pairs import centre_of, save_pixels

_SIDE, _PHOTOS, _TIMED_SIDE = 224, 64, 96
# Reading the pairs takes about this share of the time that a CPU needs to make them, and at least this long.
_READING_SHARE, _LEAST_READING_SECONDS = 0.25, 40


def teach_autoencoder(photos: list[Sample], run: Run) -> Work[Taught]:
    autoencoder, folder = Autoencoder(choose_device(run.device)), run.checkpoints(photos, _SIDE)
    reals, fakes = list[Sample](), list[Sample]()
    for photo in sorted(photos, key=lambda photo: photo.key):
        if len(fakes) < _PHOTOS and (crop := centre_of(photo, _SIDE)) is not None:
            real, fake = (folder / f"{photo.key}{suffix}" for suffix in (".real", ".fake"))
            if not fake.exists():
                save_pixels(real, crop)
                save_pixels(fake, autoencoder.redraw(crop[None])[0])
            # The twins keep one name, and so fall into one fold.
            reals.append(replace(photo, path=real))
            fakes.append(replace(photo, path=fake, fake=True, kind=SIMULATED))
            preview = crop, np.asarray(Image.open(fake))
            yield Progress(
                "Reconstructing photos", len(fakes), _PHOTOS, preview=preview, overall=0.8 * len(fakes) / _PHOTOS
            )
    if len(fakes) < LEAST_EXAMPLES:
        raise Problem(
            f"The autoencoder needs {LEAST_EXAMPLES} photos of at least {_SIDE} px a side, and has {len(fakes)}."
        )
    return (yield from as_part(teach(fakes, reals, run), 0.8, 1))


def estimate_seconds(device_choice: str) -> Work[tuple[float, str]]:
    yield Progress("Timing this machine", 0, 0)
    device = choose_device(device_choice)
    autoencoder, pixels = Autoencoder(device), np.zeros((1, _TIMED_SIDE, _TIMED_SIDE, 3), np.uint8)
    autoencoder.redraw(pixels)
    start = time.perf_counter()
    autoencoder.redraw(pixels)
    redrawing = _PHOTOS * (time.perf_counter() - start) * (_SIDE / _TIMED_SIDE) ** 2
    return redrawing + max(_READING_SHARE * redrawing, _LEAST_READING_SECONDS), device_name(device)
