import numpy as np
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from ganscope.engines.landmarks.alignment import INNER, MIRRORED, align, mirror
from ganscope.engines.landmarks.detector import face_features
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.landmarks.svm import RbfSvm
from ganscope.engines.models.store import models_in_use
from ganscope.trainers.landmarks.training import fit_svm, svm_arrays

REFERENCE = FaceReference.of(models_in_use()["landmarks"])


def faces(count, seed):
    return REFERENCE.standard + np.random.default_rng(seed).normal(0, 0.01, (count, 68, 2))


@given(st.lists(st.floats(-500, 500), min_size=6, max_size=6), st.integers(0, 99))
def test_alignment_undoes_any_affine_map(numbers, seed):
    matrix, shift = np.reshape(numbers[:4], (2, 2)), numbers[4:]
    assume(abs(np.linalg.det(matrix)) > 1)
    face = faces(1, seed)[0]
    assert np.allclose(align(face @ matrix + shift, REFERENCE.standard), align(face, REFERENCE.standard), atol=1e-6)


def test_the_jaw_plays_no_part_in_the_fit():
    face = REFERENCE.standard.copy()
    face[:17] += 0.3
    assert np.allclose(align(face * 90 + 7, REFERENCE.standard)[INNER], REFERENCE.standard[INNER])


def test_standard_face_is_symmetric_and_fills_the_unit_square():
    assert sorted(MIRRORED) == list(range(68))
    assert np.allclose(mirror(REFERENCE.standard, 1), REFERENCE.standard)
    assert np.allclose([REFERENCE.standard.min(), REFERENCE.standard.max()], [0, 1])


def test_a_displaced_point_is_picked_out():
    face = REFERENCE.real_mean.copy()
    face[30, 1] += 0.25
    assert REFERENCE.compare(face)[1][30]
    assert not REFERENCE.compare(REFERENCE.real_mean)[1].any()


@given(st.integers(0, 99), st.sampled_from([8, 24]), st.floats(0.3, 10), st.floats(0.2, 2))
def test_torch_svm_equals_scikit_learns(seed, components, penalty, width):
    points, fake = faces(60, seed), np.arange(60) % 3 == 0
    points[fake, 48:] += 0.01
    pipeline = fit_svm(points, fake, REFERENCE.standard, components, penalty, width)
    unseen = face_features(faces(10, seed + 100), REFERENCE.standard)
    ours = RbfSvm(svm_arrays(pipeline), torch.device("cpu")).decide(unseen)
    assert np.allclose(ours, pipeline.decision_function(unseen), atol=1e-3)
