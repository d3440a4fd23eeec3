"""How often a generated part is found, beside the same picture alone, on composites made from the test split."""

import argparse
import csv
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

import ganscope
from benchmarks import layouts
from benchmarks.common import print_table
from ganscope.app.wording import share_text
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.video import open_video
from ganscope.engines.record import Box, Record, Region
from ganscope.engines.regions.names import region_names
from ganscope.engines.regions.texture import area, shared_area
from ganscope.trainers.evaluation.metrics import auroc

_REAL = "Real"
_FACE_SIDE = 256


class Trial(NamedTuple):
    """`alone` is the generated part by itself, and `names_it` says whether a region is that part."""

    row: str
    path: Path
    alone: Path | None = None
    names_it: Callable[[Region], bool] = lambda _: True


class Sources:
    def __init__(self, test: Path) -> None:
        self._files = defaultdict(list)
        with (test / "labels.csv").open(newline="") as file:
            for row in csv.DictReader(file):
                self._files[row["family"]].append(test / row["file"])

    def of(self, *families: str) -> list[Path]:
        return [path for family in families for path in self._files[family]]

    def draw(self, random: Random, least_side: int, *families: str) -> Image.Image:
        """Enlarging would change the evidence, so smaller pictures are passed over."""
        for path in random.sample(paths := self.of(*families), len(paths)):
            with Image.open(path) as header:
                if min(header.size) >= least_side and max(header.size) <= 3000:
                    return load_picture(path).image
        raise ValueError(f"No picture of {least_side} px among {families}")

    def generated(self, random: Random, least_side: int) -> Image.Image:
        return self.draw(random, least_side, *random.choice((("stylegan",), ("commercial", "open-weights"))))


def _save(image: Image.Image, stem: Path, number: int) -> Path:
    """Every second one is a JPEG, as is the picture alone that it is compared with."""
    path = stem.with_suffix(".jpg" if number % 2 else ".png")
    image.save(path, quality=85, compress_level=1)
    return path


def _is_at(box: Box) -> Callable[[Region], bool]:
    return lambda region: shared_area(region.box, box) >= max(area(region.box) / 2, area(box) / 4)


def still_trials(sources: Sources, folder: Path, number: int) -> Iterator[Trial]:
    random = Random(number)

    def save(image: Image.Image, name: str) -> Path:
        return _save(image, folder / f"{number} {name}", number)

    side = random.choice((256, 320, 400, 512))
    fake = layouts.square(sources.generated(random, side), side)
    alone = save(fake, "alone")
    for shape in ("square", "round"):
        canvas, box = layouts.screenshot(fake, shape == "round", random)
        yield Trial(f"A generated picture in a screenshot, {shape}", save(canvas, shape), alone, _is_at(box))
    photo = sources.draw(random, 768, "photo")
    canvas, _ = layouts.screenshot(layouts.square(photo, side), random.random() < 0.5, random)
    yield Trial(f"{_REAL} photos in a screenshot", save(canvas, "real screenshot"))
    yield Trial(
        "A generated area of an eighth of a photo",
        save(layouts.patched(photo, sources.generated(random, 300), random)[0], "area"),
    )
    if number % 4 < 2:
        yield from _face_trials(sources, photo, save, random)


def _face_trials(
    sources: Sources, backdrop: Image.Image, save: Callable[[Image.Image, str], Path], random: Random
) -> Iterator[Trial]:
    real = [layouts.square(sources.draw(random, _FACE_SIDE, "face"), _FACE_SIDE) for _ in range(7)]
    fake, place = layouts.square(sources.draw(random, _FACE_SIDE, "stylegan"), _FACE_SIDE), random.randrange(7)
    mixed, alone = [*real[:place], fake, *real[place + 1 :]], save(fake, "face alone")
    for kind in ("collage", "group"):
        (canvas, boxes), (all_real, _) = (
            layouts.collage(faces, random) if kind == "collage" else layouts.group(backdrop, faces)
            for faces in (mixed, real)
        )
        yield Trial(
            f"One generated face among 6 real ones, in a {kind}", save(canvas, kind), alone, _is_at(boxes[place])
        )
        yield Trial(f"{_REAL} faces in a {kind}", save(all_real, f"real {kind}"))


def clip_trials(sources: Sources, folder: Path, number: int) -> Iterator[Trial]:
    """Every third clip is all real."""
    random = Random(f"clip {number}")
    scenes = [sources.draw(random, 512, "photo") for _ in range(4)]
    path, start = folder / f"clip {number}.mp4", random.randrange(8, 220) / layouts.CLIP_RATE
    if number % 3 == 2:
        layouts.write_clip(path, scenes, None, start)
        yield Trial(f"{_REAL} photos in a 60 s clip", path)
        return
    layouts.write_clip(path, scenes, sources.generated(random, 512), start)
    with path.open("rb") as file, open_video(file, "MP4") as video:
        alone = _save(video.frame_at(start + 1).image, folder / f"frame {number}", 0)

    def names_it(region: Region) -> bool:
        return abs((region.from_seconds or 0) - start) <= 1 and abs((region.to_seconds or 0) - start - 2) <= 1

    yield Trial("A generated span of 2 s in a 60 s clip", path, alone, names_it)


def _accused(record: Record) -> bool:
    """By its pixels."""
    return record.verdict == "likely_generated" and (record.score or 0) >= (record.threshold or 1)


def _points_it_out(trial: Trial, record: Record) -> bool:
    """As accused, or as a part that would be alone."""
    named = zip(region_names(record), record.regions, strict=True)
    return any(f"{name} " in record.headline and trial.names_it(region) for name, region in named)


def _row(title: str, trials: Sequence[Trial], records: dict[str, Record]) -> list[str]:
    judged = [records[str(trial.path)] for trial in trials]
    accused, cleared = sum(map(_accused, judged)), sum(record.verdict == "no_artifacts_found" for record in judged)
    cells = [title, str(len(trials)), share_text(accused, len(trials))]
    if not all(trial.alone for trial in trials):
        one_of_many = sum("would accuse it alone" in record.headline for record in judged)
        return [*cells, "", "", "", share_text(accused + one_of_many, len(trials)), share_text(cleared, len(trials))]
    alone = sum(_accused(records[str(trial.alone)]) for trial in trials)
    named = sum(
        any(region.verdict == "likely_generated" and trial.names_it(region) for region in record.regions)
        for trial, record in zip(trials, judged, strict=True)
    )
    pointed_out = sum(map(_points_it_out, trials, judged))
    ratio = f"{named / alone:.2f}" if alone else ""
    return [
        *cells,
        share_text(named, len(trials)),
        share_text(alone, len(trials)),
        ratio,
        share_text(pointed_out, len(trials)),
        share_text(cleared, len(trials)),
    ]


def _print_corpus_clips(clips: dict[str, list[Path]], records: dict[str, Record]) -> None:
    scores = [np.array([records[str(path)].score or 0 for path in clips[label]]) for label in ("real", "fake")]
    rows = [_row(label, [Trial(label, path) for path in paths], records) for label, paths in clips.items()]
    separation = auroc(*scores)
    title = f"The corpus's clips: AUROC {separation:.2f}" if separation else "The corpus's clips"
    print_table(title, ["clips", "files", "accused", "cleared"], ([*row[:3], row[-1]] for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds test/ with its labels.csv, and video/")
    parser.add_argument("--stills", type=int, default=100, help="sets of composites; every second has faces too")
    parser.add_argument("--graphics", type=int, default=212, help="real screenshots and memes")
    parser.add_argument("--clips", type=int, default=24, help="clips of 60 s that are made")
    parser.add_argument("--corpus-clips", type=int, default=83, help="the most of each class from video/")
    parser.add_argument("--engines", nargs="+")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    sources = Sources(arguments.corpus / "test")
    clips = {
        label: sorted((arguments.corpus / "video" / label).glob("*/*"))[: arguments.corpus_clips]
        for label in ("real", "fake")
    }
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as threads:
        makers = [
            *(clip_trials(sources, Path(folder), number) for number in range(arguments.clips)),
            *(still_trials(sources, Path(folder), number) for number in range(arguments.stills)),
        ]
        trials: list[Trial] = [trial for made in threads.map(list, makers) for trial in made]
        trials += [
            Trial(f"{_REAL} screenshots and memes", path) for path in sources.of("graphic")[: arguments.graphics]
        ]
        paths = [*clips["real"], *clips["fake"], *(path for one in trials for path in (one.path, one.alone) if path)]
        scan = ganscope.scan(paths, engines=arguments.engines, device=arguments.device, jobs=arguments.jobs)
        records = {record.path: record for record in scan}
    rows = {row: [trial for trial in trials if trial.row == row] for row in sorted({trial.row for trial in trials})}
    rows["All real files above"] = [trial for trial in trials if trial.row.startswith(_REAL)]
    rows["All files with a generated part"] = [trial for trial in trials if not trial.row.startswith(_REAL)]
    header = [
        "files",
        "count",
        "accused",
        "with the part named",
        "the part alone",
        "named ÷ alone",
        "named in the headline",
        "cleared",
    ]
    print_table("Composites", header, (_row(title, some, records) for title, some in rows.items() if some))
    if all(clips.values()):
        _print_corpus_clips(clips, records)


if __name__ == "__main__":
    main()
