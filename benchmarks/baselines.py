"""What the product's speed is measured against. Each runs as one single-threaded process a core."""

import hashlib
import io
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import av
import dlib
import numpy as np
import pillow_heif
import torch
import torchvision
from PIL import Image, ImageOps

from ganscope.engines.jobs.launcher import Setup
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.workers import Workers
from ganscope.engines.models.downloads import DOWNLOADS

BATCH = 16
FRAMES = 16
pillow_heif.register_heif_opener(decode_threads=1)


def workers() -> Workers:
    """They get the product's allocator settings too, or the floor would not be one."""
    return Workers(default_jobs(), Setup([__name__]))


def rate(workers: Workers, work: Callable[[list[Path]], None], paths: list[Path], batch: int = BATCH) -> float:
    size = min(batch, len(paths) // workers.size)
    # Every worker gets as many batches as the others, so that none stands idle.
    paths = paths[: len(paths) - len(paths) % (size * workers.size)]
    start = time.perf_counter()
    for future in [workers.submit(work, paths[first : first + size]) for first in range(0, len(paths), size)]:
        future.result()
    return len(paths) / (time.perf_counter() - start)


def _decoded(path: Path) -> Iterator[Image.Image]:
    content = path.read_bytes()
    hashlib.sha256(content).digest()
    if path.suffix == ".mp4":
        with av.open(io.BytesIO(content)) as container:
            stream = container.streams.video[0]
            stream.thread_count = 1
            kept = {stream.frames * index // FRAMES for index in range(FRAMES)}
            frames = (frame for number, frame in enumerate(container.decode(stream)) if number in kept)
            yield from (Image.fromarray(frame.to_ndarray(format="rgb24")) for frame in frames)
    else:
        image = Image.open(io.BytesIO(content))
        image.load()
        yield image


def floor(paths: list[Path]) -> None:
    """Read, hash and decode."""
    for path in paths:
        deque(_decoded(path), maxlen=0)


@cache
def _plain_network() -> Any:
    """Its weights are random, which changes no time."""
    from transformers import Dinov2Config, Dinov2Model

    return Dinov2Model(Dinov2Config(patch_size=14, image_size=224)).eval()


@torch.inference_mode()
def plain_detector(paths: list[Path]) -> None:
    """Full decode, then one float32 ViT-B/14 pass at 224 px."""
    for image in (image for path in paths for image in _decoded(path)):
        pixels = np.array(ImageOps.fit(image.convert("RGB"), (224, 224)))
        _plain_network()(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)


def keep_a_core_busy() -> None:
    while True:
        pass


@cache
def _papers_models() -> tuple[Any, Any, Any]:
    torch.set_num_threads(1)
    network = torchvision.models.resnet34(num_classes=2).eval()
    return network, dlib.get_frontal_face_detector(), dlib.shape_predictor(str(DOWNLOADS["dlib"].require()))


@torch.inference_mode()
def papers(paths: list[Path], faces: bool) -> None:
    """Full decode, numpy's FFT of the central 224 px, ResNet-34 in batches of 16 and, with `faces`, dlib at full size."""
    network, detector, predictor = _papers_models()
    spectra = []
    for image in (image for path in paths for image in _decoded(path)):
        pixels = np.asarray(image.convert("RGB"))
        top, left = ((side - 224) // 2 for side in pixels.shape[:2])
        magnitude = np.log(
            np.abs(np.fft.fft2(pixels[top : top + 224, left : left + 224].transpose(2, 0, 1) / 255)) + 1e-3
        )
        low, high = np.percentile(magnitude, [5, 95], axis=(1, 2), keepdims=True)
        spectra.append(((magnitude - low) / (high - low + 1e-9)).clip(0, 1) * 2 - 1)
        for box in detector(pixels, 0) if faces else ():
            predictor(pixels, box)
    for start in range(0, len(spectra), BATCH):
        network(torch.tensor(np.stack(spectra[start : start + BATCH]), dtype=torch.float32))
