"""One file of each kind through the command line, the API and the window, and the commands that work on a case."""

import tempfile
import time
import zipfile
from pathlib import Path
from random import Random
from statistics import median

import ganscope
from benchmarks import layouts
from benchmarks.common import STARTER, measured_run, print_table, window_benchmarks
from benchmarks.composites import Sources
from benchmarks.inputs import camera_photos, encoded, fill, group_photo, panning_video
from ganscope.engines.media.evidence import load_picture
from ganscope.resources import RESOURCES

_PLAIN_PHOTOS = 9
_RAW = STARTER.parent / "cases" / "raw-without-thumbnail.dng"


def _inputs(corpus: Path, folder: Path) -> dict[str, list[Path]]:
    """No two share a hash, since a worker remembers what it has judged."""
    sources, random = Sources(corpus / "test"), Random(1)
    paths = random.sample(sources.of("photo", "commercial", "stylegan"), _PLAIN_PHOTOS)
    photos = [layouts.square(sources.draw(random, 512, "photo"), 512) for _ in range(12)]
    with zipfile.ZipFile(archive := folder / "photos.zip", "w") as zipped:
        for number, photo in enumerate(photos[:8]):
            zipped.writestr(f"{number}.jpg", encoded(photo, "JPEG", quality=90))
    photos[8].save(document := folder / "photos.pdf", save_all=True, append_images=photos[9:])
    camera = camera_photos(corpus)[0]
    made = {
        "A screenshot with one photo": (encoded(layouts.screenshot(photos[0], False, random)[0], "PNG"), ".png"),
        "A collage of 12 faces": (group_photo(random.sample(sources.of("face"), 12)), ".jpg"),
        "720p video, 8 s": (panning_video(load_picture(camera).image), ".mp4"),
    }
    return {
        f"A picture of `test` (median of {_PLAIN_PHOTOS})": paths,
        "A 12 MP JPEG": [camera],
        "A small camera raw file": [_RAW],
        **{kind: [*fill(folder / kind, [content], 1, suffix).iterdir()] for kind, (content, suffix) in made.items()},
        "A ZIP of 8 photos": [archive],
        "A PDF of 4 photos": [document],
    }


def _api_seconds(path: Path) -> float:
    start = time.perf_counter()
    assert ganscope.analyse(path).verdict
    return time.perf_counter() - start


def one_file(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        inputs = _inputs(corpus, Path(name))
        every = [path for paths in inputs.values() for path in paths]
        window = dict(zip(every, window_benchmarks().seconds_to_verdicts(every), strict=True))
        ganscope.analyse(RESOURCES / "samples" / "astronaut-photo.png")

        def row(kind: str, paths: list[Path]) -> tuple[str, ...]:
            seconds, megabytes = measured_run("scan", paths[0])
            open_ones = median(map(_api_seconds, paths)), median(window[path] for path in paths)
            return kind, *(f"{one:.1f}" for one in (*open_ones, seconds)), f"{megabytes:.0f}"

        header = ("File", "`analyse`", "Dropped on the window", "`ganscope scan`, with its start", "Its peak MB")
        print_table("Seconds to a verdict", header, (row(*named) for named in inputs.items()))


def case_commands(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, case = Path(name), Path(name) / "case.ganscope"
        commands = {
            "`scan --engines spectrum --case`": ("scan", corpus / "test" / "fake", "--engines", "spectrum", "--case", case),
            "`similar`": ("similar", case),
            "`report`, CSV": ("report", case, "--out", folder / "report.csv"),
            "`case verify`": ("case", "verify", case),
            "`case export`": ("case", "export", case, "--out", folder / "case.zip"),
            "`case unpack`": ("case", "unpack", folder / "case.zip", "--into", folder / "unpacked"),
        }  # fmt: skip
        rows = ((title, *(f"{one:.1f}" for one in measured_run(*words))) for title, words in commands.items())
        print_table("The generated files of `test` as a case", ("Command", "Seconds", "Peak MB"), rows)
