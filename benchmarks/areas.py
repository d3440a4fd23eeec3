"""How well the map marks a generated area: pasted into photos of the test split, and inpainted in partial/."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageOps
from sklearn.metrics import roc_auc_score

import ganscope
from benchmarks import layouts
from benchmarks.common import print_table
from benchmarks.composites import Sources
from ganscope.engines.backbone.area_map import area_map
from ganscope.engines.media.evidence import load_picture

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


def row(title: str, pictures: Iterable[Masked]) -> list[object]:
    inside, scores, verdicts = [], [], []
    for image, mask in pictures:
        inside.append(np.asarray(mask.resize(_COMPARED_AT)).ravel() >= 128)
        mapped = Image.fromarray(area_map(image).astype(np.float32))
        scores.append(np.asarray(mapped.resize(_COMPARED_AT, Image.Resampling.BILINEAR)).ravel())
        verdicts.append(ganscope.analyse(image).verdict)
    pooled = roc_auc_score(np.concatenate(inside), np.concatenate(scores))
    each = np.mean([roc_auc_score(*pair) for pair in zip(inside, scores, strict=True)])
    counts = (verdicts.count(verdict) for verdict in ("likely_generated", "no_artifacts_found"))
    return [title, len(verdicts), f"{pooled:.2f}", f"{each:.2f}", *counts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds test/ with its labels.csv, and partial/")
    parser.add_argument("--pictures", type=int, default=30, help="for each row, at most 74")
    arguments = parser.parse_args()
    test, count = Sources(arguments.corpus / "test"), arguments.pictures
    sets = {
        "A generated area of an eighth of a photo": pasted(test, count, generated=True),
        "A real area, pasted the same way": pasted(test, count, generated=False),
        "Inpainted photos": inpainted(arguments.corpus / "partial", count),
    }
    header = ["pictures", "count", "pixel AUROC, pooled", "mean of each picture's", "accused", "cleared"]
    print_table("The map", header, (row(*named) for named in sets.items()))
