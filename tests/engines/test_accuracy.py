"""Guards the shipped models' figures on a part of the starter test set. docs/accuracy.md has the whole corpus's."""

import pytest

from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.data.dataset import by_source, list_data
from ganscope.trainers.evaluation.summary import decided_trial, summarise
from ganscope.trainers.evaluation.trials import run_trials
from tests.pictures import CORPUS, needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize(("condition", "detections"), [("original", 0.7), ("shared", 0.4)])
def test_fakes_are_found_and_no_real_photo_is_accused(condition, detections):
    """Among so few real photos, even one false alarm would be over the promised 1%."""
    settings = Settings.current(device="cpu")
    groups = by_source(list_data(CORPUS / "starter" / "test"))
    samples = [sample for group in groups for sample in group[: 3 if group[0].fake else 5]]
    attempts, unreadable = finish(run_trials(samples, [condition], settings, jobs=1))
    result = summarise(condition, [decided_trial(attempt, settings.calibration) for attempt in attempts], {})
    real, fake = result.groups
    assert (unreadable, real.likely_generated.value) == ({}, 0)
    assert result.auroc.value >= 0.93
    assert fake.likely_generated.value >= detections
    assert fake.no_artifacts_found.value <= 0.05
