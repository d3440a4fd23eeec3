"""Guards the shipped models' figures on the starter test set."""

import pytest

from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.evaluation.summary import evaluate, summarise
from tests.pictures import CORPUS, needs_corpus

pytestmark = needs_corpus


@pytest.fixture(scope="module")
def evaluation():
    return finish(evaluate(CORPUS / "starter" / "test", CORPUS_CONDITIONS, Settings.current(device="cpu"), jobs=2))


@pytest.mark.parametrize(("condition", "auroc", "detections"), [(0, 0.98, 0.8), (1, 0.93, 0.5), (2, 0.93, 0.5)])
def test_fakes_are_found_and_real_photos_are_not_accused(evaluation, condition, auroc, detections):
    result = evaluation.conditions[condition]
    real, fake = result.groups
    assert real.likely_generated.low <= 0.01
    assert result.auroc.value >= auroc
    assert fake.likely_generated.value >= detections
    assert fake.no_artifacts_found.value <= 0.1


def test_official_cyclegan_is_told_from_its_photos(evaluation):
    trials = [
        one for one in evaluation.trials if one.condition == "original" and one.source.startswith("cyclegan-official")
    ]
    assert len(trials) == 200
    assert summarise("original", trials, {}).balanced_accuracy >= 0.95
