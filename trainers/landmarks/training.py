"""Training the landmark SVM."""

from dataclasses import asdict
from itertools import product
from pathlib import Path

import numpy as np
import safetensors.numpy
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ganscope.engines.devices import choose_device
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.progress import Progress, Work, as_part
from ganscope.engines.landmarks.alignment import standard_face, turn
from ganscope.engines.landmarks.detector import LandmarkDetector, face_features
from ganscope.engines.landmarks.faces import FaceReader
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.landmarks.svm import RbfSvm
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.problems import Problem
from ganscope.trainers.calibration.held_back import score_held_back
from ganscope.trainers.calibration.rules import calibrate
from ganscope.trainers.data.conditions import CONDITIONS, CORPUS_CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, split
from ganscope.trainers.run import Run
from ganscope.trainers.spectrum.batches import balancing_weights

LEAST_FACES = 10
# Shape components kept, the penalty C, and the kernel's gamma times the components.
_GRID = list(product((32, 44), (1.5, 3.0), (1.2, 2.0)))
_FOLDS = 5
_PROBE, _LEAST_FACE_SHARE = 40, 0.5


def train_landmarks(samples: list[Sample], locator: str, run: Run) -> Work[Model]:
    device = choose_device(run.device)
    reader = FaceReader(locator, device)
    training, held_back = split(samples, run.hold_out)
    faces = yield from as_part(
        locate_faces(run.checkpoints(training, locator) / "faces.points", reader, training), 0, 0.6
    )
    points, fake = faces["points"], faces["fake"]
    if (fewest := min(fake.sum(), (~fake).sum())) < LEAST_FACES:
        raise Problem(f"Training needs {LEAST_FACES} usable faces in each class, and one class has {fewest}.")
    standard = standard_face(points[~fake])
    svm = yield from as_part(search_svm(points, fake, standard, run.seed), 0.6, 0.8)
    detector = LandmarkDetector(reader, RbfSvm(svm, device), standard)
    scores = yield from as_part(score_held_back(detector, held_back), 0.8, 1)
    card = run.card("landmarks", samples, calibrate({"landmarks": scores.logit}, scores))
    card.locator = locator
    card.preprocessing = {"alignment": "affine fit of the 51 inner points", "features": 136, "mirrored": True}
    aligned = face_features(points, standard).reshape(-1, 68, 2)[: len(points)]
    reference = FaceReference.measure(standard, aligned[~fake], aligned[fake])
    return run.save(card, prefixed("svm.", svm) | prefixed("reference.", asdict(reference)) | scores.arrays())


def locate_faces(path: Path, reader: FaceReader, samples: list[Sample]) -> Work[Arrays]:
    """`points` and `fake` for each image's largest face, under one of the three conditions.

    A source is left out if under half of its first 40 images show a face: in a mixed data set, its few finds are
    mostly dolls, animals and mistakes.
    """
    if not path.exists():
        points, fake, done = [], [], 0
        groups = by_source(samples)
        for group in groups:
            found: list[list[tuple[float, float]]] = []
            for number, sample in enumerate(group):
                if number == _PROBE and len(groups) > 2 and len(found) < _LEAST_FACE_SHARE * _PROBE:
                    found = []
                    break
                found += _largest_face(reader, sample)
                yield Progress("Locating faces", done + number + 1, len(samples))
            done += len(group)
            points += found
            fake += [group[0].fake] * len(found)
        write_whole(
            path, safetensors.numpy.save({"points": np.reshape(points, (-1, 68, 2)), "fake": np.array(fake, bool)})
        )
    return safetensors.numpy.load_file(path)


def _largest_face(reader: FaceReader, sample: Sample) -> list[list[tuple[float, float]]]:
    try:
        image = load_picture(sample.path).image
    except Problem:
        return []
    random = sample.random()
    faces = reader.faces(Picture(CONDITIONS[random.choice(CORPUS_CONDITIONS)](image, random)))
    return [face.landmarks for face in faces[:1] if face.unscored_because is None]


def search_svm(points: np.ndarray, fake: np.ndarray, standard: np.ndarray, seed: int) -> Work[Arrays]:
    """A 5-fold grid search. Folds split faces before mirroring, so no face is tested against its own mirror image."""
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(points, fake))
    areas = []
    for setting, (fit, check) in product(_GRID, folds):
        svm = fit_svm(points[fit], fake[fit], standard, *setting)
        areas.append(
            roc_auc_score(
                fake[check], svm.decision_function(face_features(points[check], standard)).reshape(2, -1).mean(0)
            )
        )
        yield Progress("Searching the SVM's settings", len(areas), len(_GRID) * _FOLDS)
    best = _GRID[np.reshape(areas, (-1, _FOLDS)).mean(axis=1).argmax()]
    return svm_arrays(fit_svm(points, fake, standard, *best))


def fit_svm(
    points: np.ndarray, fake: np.ndarray, standard: np.ndarray, components: int, penalty: float, width: float
) -> Pipeline:
    # Both classes get the same weight and the same spread of poses, so that a frontal pose is no evidence.
    weights = len(fake) * balancing_weights(fake, np.digitize(turn(points), [0.1, 0.2, 0.3, 0.45]))
    # Unwhitened, a few directions of pose and expression would fill the kernel's distances.
    components = min(components, len(fake) // 2)
    whitening = PCA(components, whiten=True, svd_solver="full")
    svm = make_pipeline(StandardScaler(), whitening, SVC(C=penalty, gamma=width / components, cache_size=500))
    return svm.fit(face_features(points, standard), np.tile(fake, 2), svc__sample_weight=np.tile(weights, 2))


def svm_arrays(pipeline: Pipeline) -> Arrays:
    scaler, whitening, svm = pipeline
    arrays = {
        "mean": scaler.mean_,
        "deviation": scaler.scale_,
        "whitening": whitening.components_.T / np.sqrt(whitening.explained_variance_),
        "support": svm.support_vectors_,
        "weights": svm.dual_coef_[0],
        "intercept": svm.intercept_[0],
        "gamma": svm.gamma,
    }
    return {name: np.asarray(array, np.float32) for name, array in arrays.items()}
