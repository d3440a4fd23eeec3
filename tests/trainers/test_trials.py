from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.data.dataset import list_folder
from ganscope.trainers.evaluation import trials
from tests.pictures import crops, save_all


def test_only_the_missing_lot_is_tried_again_on_any_number_of_cores(tmp_path, monkeypatch):
    save_all(tmp_path / "real", crops(3))
    samples, settings = list_folder(tmp_path / "real", fake=False), Settings.current(["spectrum"], device="cpu")
    tried, run = [], trials.run_trials
    monkeypatch.setattr(trials, "_FILES_A_LOT", 2)
    monkeypatch.setattr(trials, "run_trials", lambda lot, *its: tried.append(lot) or run(lot, *its[:-1], 1))
    first = finish(trials.cached_trials(tmp_path, samples, ["original"], settings, 1))
    assert [attempt.sample for attempt in first] == samples
    min(tmp_path.glob("trials-*")).unlink()
    assert finish(trials.cached_trials(tmp_path, samples, ["original"], settings, 16)) == first
    assert (tried[:2], len(tried)) == ([samples[:2], samples[2:]], 3)
