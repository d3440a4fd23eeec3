"""Test images, made here or from the photos that scikit-image ships."""

import io
from pathlib import Path

import av
import numpy as np
import pytest
import skimage.data
from PIL import Image

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="needs ../shared/corpus")
PHOTOS = ("astronaut", "coffee", "chelsea", "rocket")


def photo(name="coffee"):
    return Image.fromarray(getattr(skimage.data, name)())


def portrait():
    return photo("astronaut").crop((96, 0, 352, 256))


def crops(count, side=160):
    """Different textured parts of the photos."""
    random = np.random.default_rng(0)
    sources = [photo(name) for name in PHOTOS[:3]]
    for number in range(count):
        source = sources[number % len(sources)]
        left, top = (int(random.integers(length - side)) for length in source.size)
        yield source.crop((left, top, left + side, top + side))


def noise(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def upsampled_twice(width, height, seed=0):
    """Noise through two zero insertions, each followed by a kernel that is not quite low-pass."""
    random = np.random.default_rng(seed)
    planes = random.normal(1, 0.2, (height // 4 + 1, width // 4 + 1, 3))
    for _ in range(2):
        planes = np.kron(planes, random.uniform(0.8, 1.2, (2, 2, 1)))
    return Image.fromarray((110 * planes[:height, :width]).clip(0, 255).astype(np.uint8))


def checkered(image, strength=6):
    """The photo with the period-4 pattern of two transposed convolutions."""
    pattern = np.tile(
        np.random.default_rng(1).normal(0, strength, (4, 4, 3)), (image.height // 4 + 1, image.width // 4 + 1, 1)
    )
    return Image.fromarray((np.asarray(image) + pattern[: image.height, : image.width]).clip(0, 255).astype(np.uint8))


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def save_all(folder, images):
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(images):
        image.save(folder / f"{number:03}.png", compress_level=1)
    return folder


def write_video(path, frames, codec="mpeg4", rotation=0, rate=8):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            codec, rate=rate, width=frames[0].width, height=frames[0].height, bit_rate=4_000_000
        )
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    return path
