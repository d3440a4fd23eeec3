import numpy as np
import torch

from ganscope.engines.landmarks.finder import STRIDE
from ganscope.trainers.data.dataset import list_folder
from ganscope.trainers.landmarks.face_finder import draw_scene, fit_finder, label
from tests.pictures import crops, portrait, save_all


def test_a_short_run_learns_where_the_face_is(tmp_path):
    labelled = label(list_folder(save_all(tmp_path / "photos", [portrait(), *list(crops(12, 280))[1::3]]), fake=False))
    assert sorted(len(one.faces) for one in labelled) == [0, 0, 0, 0, 1]
    network = fit_finder(labelled, steps=120, seed=0).eval()
    portraits, others = ([one for one in labelled if bool(one.faces) == kind] for kind in (True, False))
    scenes = (draw_scene(portraits, others, np.random.default_rng(seed)) for seed in range(1, 40))
    hits = []
    for scene, places in (pair for pair in scenes if pair[1]):
        with torch.no_grad():
            logits = network(torch.tensor(scene)[None])[0, ..., 0].numpy()
        y, x = np.multiply(np.unravel_index(logits.argmax(), logits.shape), STRIDE)
        hits.append(any(np.hypot(place.x - x, place.y - y) < 1.5 * STRIDE for place in places))
    assert np.mean(hits) > 0.8
