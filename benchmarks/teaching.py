"""Teaching Nano Banana Pro from 100 of its pictures in the test split, measured on the rest. That model is not kept."""

import tempfile
import time
from pathlib import Path

from benchmarks.accuracy import auroc, of_family, share
from benchmarks.common import print_table, run_parts
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.backbone.teaching import teach
from ganscope.trainers.data.dataset import by_source, list_data
from ganscope.trainers.evaluation.summary import decided_trial
from ganscope.trainers.evaluation.trials import run_trials
from ganscope.trainers.run import Run

_EXAMPLES, _REALS, _OF_ANOTHER_SOURCE = 100, 50, 3


def gain(corpus: Path) -> None:
    samples = sorted(list_data(corpus / "test"), key=lambda sample: sample.key)
    fakes, reals = (
        [one for one in samples if one.fake == fake and "teenbiscuits" in one.source] for fake in (True, False)
    )
    others = [
        one for group in by_source(set(samples) - set(reals)) for one in group[:_OF_ANOTHER_SOURCE] if not one.fake
    ]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        taught = finish(teach(fakes[:_EXAMPLES], reals[:_REALS], Run(Path(folder) / "taught.safetensors", "")))
        seconds = time.perf_counter() - start
        settings, rest = Settings.current(overrides=[taught.model.path]), [*fakes[_EXAMPLES:], *reals[_REALS:], *others]
        attempts, _ = finish(run_trials(rest, ["original"], settings, default_jobs()))
        after = [decided_trial(attempt, settings.calibration) for attempt in attempts]
    for attempt in attempts:
        for part in attempt.parts:
            part.examination.findings["backbone"].logits.pop("backbone.taught-0", None)
    before = [decided_trial(attempt, Settings.current().calibration) for attempt in attempts]
    fake, real = of_family(True), of_family(False)
    rows = (
        [
            name,
            share(trials, "likely_generated", fake),
            share(trials, "likely_generated", real),
            auroc([trial for trial in trials if "teenbiscuits" in trial.source], fake, real),
        ]
        for name, trials in (("Shipped", before), ("With the taught head", after))
    )
    header = ("Models", f"The other {len(fakes) - _EXAMPLES} accused", f"{sum(map(real, after))} real accused", "AUROC")
    print_table(f"Taught in {seconds:.0f} s; it expected {taught.detections}", header, rows)


if __name__ == "__main__":
    run_parts(__doc__, {"gain": gain})
