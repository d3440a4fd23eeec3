"""Training the landmark SVM."""

from dataclasses import asdict
from functools import partial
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
from ganscope.engines.jobs.parallel import default_jobs, map_in_processes, map_in_threads
from ganscope.engines.jobs.progress import Work, as_part
from ganscope.engines.landmarks.alignment import standard_face, turn
from ganscope.engines.landmarks.detector import face_features
from ganscope.engines.landmarks.faces import face_reader
from ganscope.engines.landmarks.locators import load_locator
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.file import Arrays, Model, prefixed
from ganscope.engines.problems import Problem
from ganscope.trainers.calibration.examining import examine_variants, held_back_rows
from ganscope.trainers.data.conditions import CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, of_kinds, processes_for, split
from ganscope.trainers.data.weights import balancing_weights
from ganscope.trainers.run import Run

LEAST_FACES = 10
# Shape components kept, the penalty C, and the kernel's gamma times the components.
_GRID = list(product((32, 44), (1.5, 3.0), (1.2, 2.0)))
_FOLDS = 5
_UPRIGHT_CONDITIONS = ("original", "jpeg75", "shared")
_PROBE, _LEAST_FACE_SHARE = 40, 0.5


def train_landmarks(samples: list[Sample], locator: str, run: Run) -> Work[Model]:
    load_locator(locator, choose_device(run.device))  # Fails now if its weights are missing.
    training, held_back = split(of_kinds(samples, run.kinds), run.hold_out)
    locating = locate_faces(run.checkpoints(training, locator) / "faces.points", locator, training)
    faces = yield from as_part(locating, 0, 0.6)
    points, fake = faces["points"], faces["fake"]
    if (fewest := min(fake.sum(), (~fake).sum())) < LEAST_FACES:
        raise Problem(f"Training needs {LEAST_FACES} usable faces in each class, and one class has {fewest}.")
    standard = standard_face(points[~fake])
    svm = yield from as_part(search_svm(points, fake, standard, run.seed), 0.6, 0.8)
    preprocessing = {"alignment": "affine fit of the 51 inner points", "features": 136, "mirrored": True}
    card = run.card("landmarks", samples, locator=locator, preprocessing=preprocessing)
    aligned = face_features(points, standard).reshape(-1, 68, 2)[: len(points)]
    reference = FaceReference.measure(standard, aligned[~fake], aligned[fake])
    arrays = prefixed("svm.", svm) | prefixed("reference.", asdict(reference))
    used = set(faces["key"].tolist())
    trained = [sample for sample in training if sample.key in used]
    sources = {sample.source for sample in trained}
    held_back = [sample for sample in held_back if sample.unseen_source or sample.source in sources]
    examined = yield from as_part(examine_variants([run.draft(card, arrays)], held_back), 0.8, 1)
    rows = held_back_rows([one for one in examined if one.examination.logits])
    return run.save_calibrated(card, arrays, trained, rows)


def locate_faces(path: Path, locator: str, samples: list[Sample]) -> Work[Arrays]:
    """`points`, `fake` and `key` for each image's largest face, under one of the corpus's conditions.

    A source is left out if under half of its first 40 images show a face: in a mixed data set, its few finds are
    mostly dolls, animals and mistakes.
    """
    if not path.exists():
        groups = by_source(samples)
        locate = partial(_largest_face, locator)
        if len(groups) > 2:
            probes = [sample for group in groups for sample in group[:_PROBE]]
            probing = map_in_processes("Looking for faces", locate, probes, processes_for(len(probes)))
            shown = dict(zip(probes, (yield from as_part(probing, 0, 0.3)), strict=True))
            groups = [
                group for group in groups if np.mean([bool(shown[one]) for one in group[:_PROBE]]) >= _LEAST_FACE_SHARE
            ]
        chosen = [sample for group in groups for sample in group]
        locating = map_in_processes("Locating faces", locate, chosen, processes_for(len(chosen)))
        found = [pair for pair in zip(chosen, (yield from as_part(locating, 0.3, 1)), strict=True) if pair[1]]
        arrays = {
            "points": np.reshape([points for _, points in found], (-1, 68, 2)),
            "fake": np.array([sample.fake for sample, _ in found], bool),
            "key": np.array([sample.key for sample, _ in found], np.int64),
        }
        write_whole(path, safetensors.numpy.save(arrays))
    return safetensors.numpy.load_file(path)


def _largest_face(locator: str, sample: Sample) -> list[tuple[float, float]]:
    try:
        image = load_picture(sample.path).image
    except Problem:
        return []
    random = sample.random()
    faces = face_reader(locator).faces(Picture(CONDITIONS[random.choice(_UPRIGHT_CONDITIONS)](image, random)))
    return faces[0].landmarks if faces and faces[0].unscored_because is None else []


def search_svm(points: np.ndarray, fake: np.ndarray, standard: np.ndarray, seed: int) -> Work[Arrays]:
    """A 5-fold grid search. Folds split faces before mirroring, so no face is tested against its own mirror image."""
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(points, fake))

    def validate(task: tuple[tuple[int, float, float], tuple[np.ndarray, np.ndarray]]) -> float:
        setting, (fit, check) = task
        svm = fit_svm(points[fit], fake[fit], standard, *setting)
        logits = svm.decision_function(face_features(points[check], standard)).reshape(2, -1).mean(0)
        return roc_auc_score(fake[check], logits)

    tasks = list(product(_GRID, folds))
    areas = yield from map_in_threads("Searching the SVM's settings", validate, tasks, default_jobs())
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
