"""The landmark paper's experiments, and checks that the SVM has not learned pose or framing. Figures are AUROC."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import print_table, run_parts
from benchmarks.experiments import CPU, pick, pictures, scratch
from ganscope.engines.jobs.progress import finish
from ganscope.engines.landmarks.alignment import standard_face, turn
from ganscope.engines.landmarks.detector import face_features
from ganscope.engines.landmarks.faces import FaceReader
from ganscope.engines.landmarks.svm import RbfSvm
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.store import models_in_use
from ganscope.trainers.data.conditions import resized
from ganscope.trainers.evaluation.metrics import auroc
from ganscope.trainers.landmarks.training import locate_faces, search_svm

_PAIRS = {"PGGAN against CelebA": ("celeba", "pggan"), "StyleGAN2 against FFHQ": ("realorfake", "tpdne")}


def _points(reader: FaceReader, some: Iterable[Picture]) -> np.ndarray:
    found = map(reader.faces, some)
    return np.array([faces[0].landmarks for faces in found if faces and not faces[0].unscored_because])


def _at_width(width: int, image: Image.Image) -> Image.Image:
    return resized(image, width / image.width)


def _area(svm: RbfSvm, standard: np.ndarray, real: np.ndarray, fake: np.ndarray) -> str:
    return f"{auroc(*(svm.decide(face_features(points, standard)).reshape(2, -1).mean(axis=0) for points in (real, fake))):.3f}"


def learning_curve(corpus: Path) -> None:
    reader, rows = FaceReader("dlib", CPU), []
    for name, sources in _PAIRS.items():
        samples = [one for fake in (False, True) for one in pick(corpus / "train", fake, sources[fake], 600)]
        faces = finish(locate_faces(scratch(samples) / "faces", "dlib", samples))
        points, fake = faces["points"], faces["fake"]
        standard = standard_face(points[~fake])
        tests = [
            _points(reader, pictures(pick(corpus / "test", label, sources[label], 150))) for label in (False, True)
        ]
        rows.append([name])
        for count in (30, 60, 120, 240):
            chosen = np.concatenate([np.flatnonzero(~fake), np.flatnonzero(fake)[:count]])
            svm = RbfSvm(finish(search_svm(points[chosen], fake[chosen], standard, 0)), CPU)
            rows[-1].append(_area(svm, standard, *tests))
    print_table("Table 1, by the number of generated faces trained on", ("Faces", "30", "60", "120", "240"), rows)


def shipped_svm(corpus: Path) -> None:
    model, reader = models_in_use()["landmarks"], FaceReader("dlib", CPU)
    svm, standard = RbfSvm(model.arrays("svm."), CPU), model.arrays("reference.")["standard"]
    classes = [
        pick(corpus / "test", label, source, 100) for label, source in enumerate(_PAIRS["StyleGAN2 against FFHQ"])
    ]
    by_width = {
        width: [_points(reader, pictures(samples, then=partial(_at_width, width))) for samples in classes]
        for width in (178, 256, 512, 1024)
    }
    rows = (
        (f"Real at {width}", *(_area(svm, standard, real, fake) for _, fake in by_width.values()))
        for width, (real, _) in by_width.items()
    )
    print_table(
        "Figure 6: the shipped SVM on StyleGAN2 against FFHQ, resized",
        ("Width in px", *(f"Fake at {width}" for width in by_width)),
        rows,
    )

    real, fake = by_width[1024]
    reframed = pictures(
        classes[1], then=lambda image: image.rotate(9, Image.Resampling.BICUBIC).crop((120, 40, 1000, 1000))
    )
    moved = _points(reader, reframed)
    checks = {
        "Pose alone (frontal counts as generated)": f"{auroc(-turn(real), -turn(fake)):.3f}",
        "The SVM on frontal faces": _area(svm, standard, real[turn(real) < 0.2], fake[turn(fake) < 0.2]),
        "The SVM on turned faces": _area(svm, standard, real[turn(real) >= 0.2], fake[turn(fake) >= 0.2]),
        "The SVM with the fakes rotated and cropped off centre": _area(svm, standard, real, moved),
    }
    print_table("Pose and framing", ("Check", "AUROC"), checks.items())


if __name__ == "__main__":
    run_parts(__doc__, {"learning_curve": learning_curve, "shipped_svm": shipped_svm})
