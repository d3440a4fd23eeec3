"""Real photos beside their reconstructions by the autoencoder: the same content in both classes."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ganscope.engines.files import replacing, write_whole
from ganscope.engines.jobs.parallel import stream_in_processes
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.models.card import TODAY
from ganscope.engines.problems import Problem
from ganscope.trainers.data.dataset import Sample, by_source, fingerprint, processes_for

PAIRS = "autoencoder pairs"
_SIDE = 512


def autoencoder_pairs(folder: Path, samples: list[Sample], most: int, device: torch.device) -> Work[list[Sample]]:
    """Of the first `most` photos of each real source, those that are large enough. They are kept in `folder`."""
    # Seconds to import, which the workers that crop need not pay.
    from ganscope.trainers.simulators.autoencoder import Autoencoder

    photos = [one for group in by_source(samples) for one in group[:most] if not (one.fake or one.unseen_source)]
    stems = {photo: folder / "pairs" / fingerprint([photo]) for photo in photos}
    left = [photo for photo in photos if not stems[photo].with_suffix(".done").exists()]
    if left:
        autoencoder = Autoencoder(device)
        processes = 1 if device.type == "cpu" else processes_for(len(left))
        with closing(stream_in_processes(partial(centre_of, side=_SIDE), left, processes)) as crops:
            for done, (photo, crop) in enumerate(zip(left, crops, strict=True), 1):
                if crop is not None:
                    save_pixels(stems[photo].with_suffix(".real"), crop)
                    save_pixels(stems[photo].with_suffix(".fake"), autoencoder.redraw(crop[None])[0])
                write_whole(stems[photo].with_suffix(".done"), b"")
                yield Progress("Reconstructing photos", done, len(left))
    return [
        replace(
            photo, path=path, name=f"{suffix}/{photo.name}", source=f"{PAIRS}/{photo.source}", fake=suffix == ".fake",
            kind=TODAY, family=PAIRS,
        )
        for photo in photos
        for suffix in (".real", ".fake")
        if (path := stems[photo].with_suffix(suffix)).exists()
    ]  # fmt: skip


def centre_of(photo: Sample, side: int) -> np.ndarray | None:
    """A square of a copy that is halved until it shows most of the photo. None if the photo is smaller, or unreadable."""
    try:
        picture = load_picture(photo.path)
    except Problem:
        return None
    if min(picture.size) < side:
        return None
    image = picture.reduced(min(picture.size) / (1.2 * side))
    left, top = ((length - side) // 2 for length in image.size)
    return np.asarray(image.crop((left, top, left + side, top + side)))


def save_pixels(path: Path, pixels: np.ndarray) -> None:
    with replacing(path) as unfinished:
        Image.fromarray(pixels).save(unfinished, "BMP")
