"""Folders of each kind of input, made from the corpus. No two files have the same hash, so none is skipped."""

import io
import math
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from random import Random

import av
import pillow_heif
from PIL import Image

from ganscope.engines.media.decoding.jpeg import JpegReader
from ganscope.engines.media.evidence import load_picture


def fill(folder: Path, contents: Iterable[bytes], count: int, suffix: str) -> Path:
    folder.mkdir(parents=True)
    for number, content in enumerate(islice(cycle(contents), count)):
        # An empty MP4 box of a different length each time; every other format ignores what follows its end.
        (folder / f"{number:06}{suffix}").write_bytes(content + b"\0\0\0\x0cfree" + number.to_bytes(4))
    return folder


def encoded(image: Image.Image, format: str, **options: object) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def files(corpus: Path, pattern: str) -> list[Path]:
    """Shuffled, so that a pipeline which gets only the first few gets the same mix as the others."""
    paths = sorted(corpus.glob(f"*/{pattern}"))
    Random(0).shuffle(paths)
    return paths


def camera_photos(corpus: Path) -> list[Path]:
    paths = files(corpus, "real/camera-drewnoakes/*.jpg")
    return [path for path in paths if 11e6 < math.prod(JpegReader(path.read_bytes()).header.size) < 13e6]


def make_inputs(corpus: Path, root: Path) -> dict[str, Path]:
    small, faces, cameras = (
        files(corpus, "*/cyclegan-layla*/*.png"),
        files(corpus, "*/realorfake*/*.jpg"),
        camera_photos(corpus),
    )
    heic = io.BytesIO()
    camera = pillow_heif.from_pillow(load_picture(cameras[0]).image)
    camera.save(heic, quality=50, tile_size=512, enc_params={"preset": "ultrafast"})
    return {
        "256 px PNG": fill(root / "small", map(Path.read_bytes, small), 1500, ".png"),
        "1024 px faces": fill(root / "faces", map(Path.read_bytes, faces), 300, ".jpg"),
        "12 MP JPEG": fill(root / "camera", map(Path.read_bytes, cameras), 60, ".jpg"),
        "12 MP HEIC": fill(root / "heic", [heic.getvalue()], 50, ".heic"),
        "Group photo, 12 faces": fill(root / "group", [group_photo(faces[:12])], 150, ".jpg"),
        "720p video, 8 s": fill(root / "video", [panning_video(load_picture(cameras[0]).image)], 48, ".mp4"),
    }


def group_photo(faces: list[Path]) -> bytes:
    group = Image.new("RGB", (2048, 1536), "grey")
    for number, path in enumerate(faces):
        group.paste(load_picture(path).image.resize((512, 512)), (number % 4 * 512, number // 4 * 512))
    return encoded(group, "JPEG", quality=90)


def panning_video(scene: Image.Image) -> bytes:
    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp4") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast", "g": "50"}, width=1280, height=720)
        for step in range(200):
            container.mux(stream.encode(av.VideoFrame.from_image(scene.crop((4 * step, 900, 4 * step + 1280, 1620)))))
        container.mux(stream.encode())
    return buffer.getvalue()
