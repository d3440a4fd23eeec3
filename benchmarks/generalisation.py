"""Retrained without each family, and the paper's ResNet-34 on the shipped model's data. Needs CORPUS/models from
scripts/train-models, whose backbone features it reuses."""

import shlex
from pathlib import Path

import numpy as np
import torch
from ganscope.engines.backbone.view import small_copy
from ganscope.trainers.backbone.training import fit_head
from ganscope.trainers.backbone.views import extract_artworks, extract_views
from PIL import Image

from benchmarks.accuracy import families
from benchmarks.common import print_table, run_parts
from benchmarks.experiments import CPU, centre, fitted, logits, pick, pictures
from ganscope.engines.backbone.detector import BackboneDetector
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.jobs.progress import finish
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.store import models_in_use
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.detector import SpectrumDetector
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, list_data, split
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.presets import Recipe
from ganscope.trainers.run import Run

_MOST_TRAINED, _MOST_TESTED = 60, 30
_CONDITIONS = ("original", "shared")


class _RememberingBackbone(Backbone):
    """Every head reads the same features."""

    def __init__(self) -> None:
        super().__init__(CPU)
        self._known: dict[int, torch.Tensor] = {}

    def features(self, view: np.ndarray) -> torch.Tensor:
        key = hash(view.tobytes())
        if key not in self._known:
            self._known[key] = super().features(view)
        return self._known[key]


def _shipped_training(corpus: Path) -> list[Sample]:
    words = shlex.split(models_in_use()["backbone"].card.command)
    return split(list_data(corpus / "train"), words[words.index("--hold-out") + 1].split(","))[0]


def _fewer(samples: list[Sample]) -> list[Sample]:
    return [sample for group in by_source(samples) for sample in group[:_MOST_TRAINED]]


def _tests(corpus: Path) -> list[Sample]:
    return pick(corpus / "test", False, most=_MOST_TESTED) + pick(corpus / "test", True, most=_MOST_TESTED)


def unseen_families(corpus: Path) -> None:
    training, tests, backbone = _shipped_training(corpus), _tests(corpus), _RememberingBackbone()
    folder = Run(corpus / "models" / "backbone.safetensors", "").checkpoints(training)
    views, artworks = (finish(extract(folder, backbone, training, 0)) for extract in (extract_views, extract_artworks))
    rules = {
        rule.regime: rule
        for rule in models_in_use()["fusion"].card.calibration
        if rule.weights.keys() == {"spectrum", "backbone"}
    }
    seen = {condition: [_lightened(picture) for picture in pictures(tests, condition)] for condition in _CONDITIONS}

    def line(family: str, left_out: list[str]) -> list[str]:
        kept = [sample for sample in training if not (sample.fake and sample.source in left_out)]
        rows = np.isin(views["key"], [sample.key for sample in kept])
        head = BackboneDetector(
            backbone, finish(fit_head({name: column[rows] for name, column in views.items()}, artworks, 0)), CPU
        )
        spectrum = fitted(_fewer(kept), Recipe(NetworkDesign(), 700, density=25))
        cells, sources = [family], families(corpus, "test")[family]
        for condition in _CONDITIONS:
            chosen = [
                (one, picture)
                for one, picture in zip(tests, seen[condition], strict=True)
                if not one.fake or one.source in sources
            ]
            fake, some = np.array([one.fake for one, _ in chosen]), [picture for _, picture in chosen]
            both = zip(some, logits(spectrum, some), logits(head, some), strict=True)
            fused = np.array(
                [rules[picture.quality.regime].log_ratio({"spectrum": a, "backbone": b}) for picture, a, b in both]
            )
            cells += [
                f"{metrics.auroc(fused[~fake], fused[fake]):.2f}",
                f"{metrics.detections_at(fused[~fake], fused[fake]).value:.0%}",
            ]
        return cells

    header = (
        "Left out",
        *(f"{figure}, `{condition}`" for condition in _CONDITIONS for figure in ("AUROC", "Found at 1%")),
    )
    print_table("Leave one family out", header, (line(*family) for family in families(corpus, "train").items()))


def _lightened(picture: Picture) -> Picture:
    """Keeps what the two engines read, and lets the large image go."""
    light = Picture(Image.fromarray(small_copy(picture)))
    light.tiles, light.quality = picture.tiles, picture.quality
    return light


def resnet(corpus: Path) -> None:
    """Both networks see the same images for the same 400 batches, and are tested on the paper's central crop."""
    samples, tests = _fewer(_shipped_training(corpus)), _tests(corpus)
    fake = np.array([sample.fake for sample in tests])
    seen = {
        condition: list(pictures(tests, condition, lambda image: centre(image, 224))) for condition in CORPUS_CONDITIONS
    }
    detectors = {
        "ResNet-34, 400 batches": lambda: fitted(
            samples, Recipe(NetworkDesign("resnet34", "spectrum"), 400, density=25)
        ),
        "Compact, 400 batches": lambda: fitted(samples, Recipe(NetworkDesign(), 400, density=25)),
        "Compact, shipped": lambda: SpectrumDetector.load(models_in_use()["spectrum"], CPU),
    }

    def line(name: str) -> list[str]:
        detector = detectors[name]()
        scored = (logits(detector, some) for some in seen.values())
        return [name, *(f"{metrics.auroc(scores[~fake], scores[fake]):.3f}" for scores in scored)]

    print_table("AUROC on all fakes", ("Network", *(f"`{name}`" for name in CORPUS_CONDITIONS)), map(line, detectors))


if __name__ == "__main__":
    run_parts(__doc__, {"unseen_families": unseen_families, "resnet": resnet})
