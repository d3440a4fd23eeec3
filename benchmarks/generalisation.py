"""The texture engine's heads, fitted again without one maker's generators. Needs the features of scripts/train-models."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, run_parts
from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.devices import choose_device
from ganscope.engines.jobs.progress import finish
from ganscope.trainers.backbone.training import RECIPES, fit_heads
from ganscope.trainers.data.dataset import Sample, list_data
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.heads.examples import FOLDS, Examples, gather_examples
from ganscope.trainers.heads.pictures import WholePictures
from ganscope.trainers.run import Run

# Versions of one generator leave together, by the starts of their names.
MAKERS = {
    "DALL-E 3 and GPT Image": ("dall-e-3", "gpt-image"),
    "Stable Diffusion": ("sd", "dcsan-sd", "dcsan-ldm", "dcsan-glid"),
    "Imagen and Nano Banana": ("imagen", "nano-banana"),
    "FLUX": ("flux",),
    "Midjourney": ("midjourney", "dcsan-midjourney", "unknown-mixed"),
    "Grok": ("grok",),
    "Z-Image": ("z-image",),
    "Janus": ("janus",),
    "DeepFloyd IF": ("deepfloyd",),
    "Kandinsky": ("kandinsky",),
}
GAN_FAMILIES = ("stylegan", "cyclegan", "pix2pix", "pggan", "other-gan")


def maker_of(sample: Sample) -> str:
    if not sample.fake:
        return ""
    if sample.family in GAN_FAMILIES:
        return sample.family
    return next(
        (maker for maker, starts in MAKERS.items() if (sample.generator or sample.source).startswith(starts)), ""
    )


def left_out(examples: Examples, leaving: list[str]) -> Iterator[list[str]]:
    """Each maker takes the place of one fold's fakes, so one round of fitting leaves five out in turn."""
    makers, variants = np.array(list(map(maker_of, examples.samples))), examples.rows.variant
    examples = Examples(examples.features, examples.count)
    examples.folds[examples.rows.fake & ~examples.is_pair] = FOLDS
    for fold, maker in enumerate(leaving):
        examples.folds[makers == maker] = fold
    _, logits = finish(fit_heads(examples, {"second": RECIPES["second"]}, choose_device("auto"), 0))
    # The joins would be fitted on fakes that trained, so the larger network's views are simply averaged.
    scores = np.nanmean(list(logits.values()), axis=0)
    for fold, maker in enumerate(leaving):
        column = scores[:, examples.kinds.index("gan" if maker in GAN_FAMILIES else "today")]
        real = ~examples.rows.fake & ~examples.is_pair & (examples.folds == fold)
        cells = [maker, f"{np.sum((makers == maker) & (variants == 0)):,}"]
        for condition in (variants == 0, variants == 2):
            classes = column[real & condition], column[(makers == maker) & condition]
            cells += [f"{metrics.auroc(*classes):.2f}", f"{metrics.detections_at(*classes).value:.0%}"]
        yield cells


def table(corpus: Path) -> None:
    run = Run(corpus / "models" / "unused.safetensors", "", features=corpus / "features", pairs=40)
    examples = finish(gather_examples(list_data(corpus / "train"), run, WholePictures(BackboneDesign())))
    makers = [*MAKERS, *GAN_FAMILIES]
    rows = (row for start in range(0, len(makers), FOLDS) for row in left_out(examples, makers[start : start + FOLDS]))
    header = ("Left out", "Pictures", "AUROC, `original`", "Found at 1%", "AUROC, `shared`", "Found at 1%")
    print_table("Generators that training never saw", header, rows)


if __name__ == "__main__":
    run_parts(__doc__, {"table": table})
