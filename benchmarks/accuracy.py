"""The shipped models on the corpus's test split. CORPUS must also hold its catalogue.csv, which names the families."""

import csv
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ganscope.engines.verdict.fusion import Fusion

from benchmarks.common import print_table, run_parts
from benchmarks.experiments import pick
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import finish
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.data.edits import EDITS
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.evaluation.summary import ConditionResult, Line, evaluate
from ganscope.trainers.evaluation.trials import Trial, run_trials


def families(corpus: Path, split: str) -> dict[str, list[str]]:
    """The fake sources of each family."""
    sources = defaultdict(set)
    with (corpus / "catalogue.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            if row["file"].startswith(f"{split}/fake/"):
                sources[row["family"]].add(row["file"].split("/")[2])
    return {family: sorted(names) for family, names in sorted(sources.items())}


def table(corpus: Path) -> None:
    groups = families(corpus, "test")
    gans = [source for family, sources in groups.items() if family != "diffusion" for source in sources]
    settings = Settings.current()
    evaluation = finish(evaluate(corpus / "test", CORPUS_CONDITIONS, settings, default_jobs(), {"GAN": gans, **groups}))

    def across(name: str, figure: Callable[[ConditionResult], str]) -> list[str]:
        return [name, *map(figure, evaluation.conditions)]

    def line(result: ConditionResult, name: str, fake: bool = True) -> Line:
        return next(one for one in (*result.groups, *result.sources) if (one.name, one.fake) == (name, fake))

    def share(name: str, verdict: str, fake: bool = True) -> Callable[[ConditionResult], str]:
        return lambda result: f"{getattr(line(result, name, fake), verdict):.1%}"

    def area(name: str) -> Callable[[ConditionResult], str]:
        return lambda result: f"{line(result, name).auroc:.3f}"

    def counted(name: str, fake: bool = True) -> str:
        return f"{name} ({line(evaluation.conditions[0], name, fake).images})"

    headline = [
        across("Real images called `likely_generated`", share("all real", "likely_generated", fake=False)),
        across("GAN fakes called `likely_generated`", share("GAN", "likely_generated")),
        across("Fakes called `no_artifacts_found`", share("all generated", "no_artifacts_found")),
        across("Real images called `no_artifacts_found`", share("all real", "no_artifacts_found", fake=False)),
        across("AUROC, GAN fakes", area("GAN")),
        across("AUROC, diffusion fakes", area("diffusion")),
        across("AUROC of the landmark SVM alone, on faces", lambda result: f"{result.engine_auroc['landmarks']:.3f}"),
        across("Calibration error", lambda result: f"{result.calibration_error:.3f}"),
    ]
    real_sources = [one.name for one in evaluation.conditions[0].sources if not one.fake]
    tables = {
        "Verdicts": headline,
        "AUROC by family": [across(counted(name), area(name)) for name in groups],
        "Called `likely_generated`, by family": [
            across(counted(name), share(name, "likely_generated")) for name in groups
        ],
        "False alarms by real source": [
            across(counted(name, False), share(name, "likely_generated", False)) for name in real_sources
        ],
        "AUROC on all fakes, by the engines used": [
            across(
                ", ".join(engines),
                lambda result, engines=engines: _subset_area(evaluation.trials, result.condition, engines, settings),
            )
            for engines in (ENGINES[:1], ENGINES[:2], ENGINES[2:], ENGINES)
        ],
    }
    for title, rows in tables.items():
        print_table(title, ("", *(f"`{name}`" for name in CORPUS_CONDITIONS)), rows)
    print(f"\nAUROC of file format and size alone: {evaluation.format_and_size_auroc:.3f}")


def _subset_area(trials: list[Trial], condition: str, engines: tuple[str, ...], settings: Settings) -> str:
    fusion, ratios = Fusion(settings.by_kind), ([], [])
    for trial in trials:
        if trial.condition == condition:
            logits = {engine: logit for engine, logit in trial.logits.items() if engine in engines}
            ratios[trial.fake].append(fusion.weigh(logits, trial.regime).log_ratio if logits else 0.0)
    return f"{metrics.auroc(*map(np.array, ratios)).value:.3f}"


def edits(corpus: Path) -> None:
    """Up to 25 photos of each real source."""
    trials = finish(
        run_trials(pick(corpus / "test", False, most=25), list(EDITS), Settings.current(), default_jobs())
    ).trials
    accused = {
        name: np.array([one.verdict == "likely_generated" for one in trials if one.condition == name]) for name in EDITS
    }
    rows = [(name, len(flags), f"{metrics.share(flags):.1%}") for name, flags in accused.items()]
    print_table("False alarms after everyday edits", ("Edit", "Photos", "Called `likely_generated`"), rows)


if __name__ == "__main__":
    run_parts(__doc__, {"table": table, "edits": edits})
