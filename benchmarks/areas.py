"""How well the map marks a generated area: pasted into photos of the test split, and inpainted in partial/."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

import ganscope
from benchmarks import layouts
from benchmarks.common import print_table
from benchmarks.composites import Sources
from ganscope.engines.analysis import Analyser
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

# A picture, and a mask that is white on its area.
Masked = tuple[Image.Image, Image.Image]
_COMPARED_AT = (128, 128)


def pasted(sources: Sources, count: int, generated: bool) -> Iterator[Masked]:
    for number in range(count):
        random = Random(number)
        photo = sources.draw(random, 768, "photo")
        patch = sources.generated(random, 300) if generated else sources.draw(random, 300, "photo", "face")
        yield layouts.patched(photo, patch, random)


def inpainted(partial: Path, count: int) -> Iterator[Masked]:
    for path in Random(0).sample(sorted(partial.glob("fake/*/*")), count):
        mask = Image.open(partial / "mask" / path.parent.name / path.name).convert("L")
        yield load_picture(path).image, ImageOps.invert(mask) if path.parent.name.endswith("freeform") else mask


class Mapped(NamedTuple):
    """A row of pixels for each picture."""

    inside: np.ndarray
    scores: np.ndarray
    records: list[Record]


def mapped(pictures: Iterable[Masked], folder: Path) -> Mapped:
    folder.mkdir()
    inside, scores, analyser = [], [], Analyser(Settings.current(device="cpu"))
    for number, (image, mask) in enumerate(pictures):
        inside.append(np.asarray(mask.resize(_COMPARED_AT)).ravel() >= 128)
        grid = Image.fromarray(analyser.area_map(Picture(image)).scores.astype(np.float32))
        scores.append(np.asarray(grid.resize(_COMPARED_AT, Image.Resampling.BILINEAR)).ravel())
        image.save(folder / f"{number}.png", compress_level=1)
    return Mapped(np.array(inside), np.array(scores), list(ganscope.scan(folder)))


def row(title: str, found: Mapped) -> list[object]:
    inside, scores, records = found
    verdicts = [record.verdict for record in records]
    return [
        title,
        len(records),
        f"{roc_auc_score(inside.ravel(), scores.ravel()):.2f}",
        f"{(scores[inside] > 0.5).mean():.0%}",
        f"{(scores[~inside] > 0.5).mean():.0%}",
        verdicts.count("likely_generated"),
        sum(region.kind == "area" for record in records for region in record.regions),
        verdicts.count("no_artifacts_found"),
    ]


def cleared_by_size(found: Mapped) -> Iterator[list[object]]:
    small = found.inside.mean(axis=1) < 0.1
    for title, chosen in (("Under a tenth", small), ("A tenth or more", ~small)):
        verdicts = [record.verdict for record in found.records if chosen[int(Path(record.path).stem)]]
        yield [title, len(verdicts), verdicts.count("no_artifacts_found")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds test/ with its labels.csv, and partial/")
    parser.add_argument("--pictures", type=int, default=74, help="for each row, at most 74")
    arguments = parser.parse_args()
    test, count = Sources(arguments.corpus / "test"), arguments.pictures
    sets = {
        "A generated area of an eighth of a photo": pasted(test, count, generated=True),
        "A real area, pasted the same way": pasted(test, count, generated=False),
        "Inpainted photos": inpainted(arguments.corpus / "partial", count),
    }
    with tempfile.TemporaryDirectory() as folder:
        found = {title: mapped(pictures, Path(folder) / title) for title, pictures in sets.items()}
    header = ["pictures", "count", "pixel AUROC", "area tinted", "rest tinted", "accused", "area named", "cleared"]
    print_table("The map", header, (row(*named) for named in found.items()))
    print_table("Inpainted photos", ["hole", "count", "cleared"], cleared_by_size(found["Inpainted photos"]))
    generated, real = (scores[inside] for inside, scores, _ in list(found.values())[:2])
    separation = roc_auc_score(np.arange(len(real) + len(generated)) >= len(real), np.concatenate([real, generated]))
    print(f"\nPixels of generated areas against those of real pasted ones: AUROC {separation:.2f}")
