"""The shipped models on the corpus's test split, as scripts/label_corpus.py labels it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, run_parts
from ganscope.app.wording import percent_text
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import finish
from ganscope.engines.settings import Settings
from ganscope.trainers.calibration.bounds import cllr
from ganscope.trainers.data.conditions import CORPUS_CONDITIONS
from ganscope.trainers.data.dataset import Sample, by_source, list_data
from ganscope.trainers.data.edits import EDITS
from ganscope.trainers.evaluation import metrics
from ganscope.trainers.evaluation.results import Trial
from ganscope.trainers.evaluation.summary import decided_trial
from ganscope.trainers.evaluation.trials import cached_trials

Group = Callable[[Trial], bool]
TODAYS = ("commercial", "open-weights")
GANS = ("cyclegan", "pix2pix", "pggan", "stylegan", "other-gan")
# The real sources that joined the corpus with today's generators.
_NEW_REALS = ("dataset", "meme", "painting", "phone", "portrait", "real-teen", "render", "screenshot", "stock")
_EDITED_OF_A_SOURCE = 2
_HEADER = ("", *(f"`{condition}`" for condition in CORPUS_CONDITIONS))


def trials_of(corpus: Path, samples: list[Sample], conditions: Sequence[str]) -> list[Trial]:
    """Those that training the fusion made are used again."""
    settings, folder = Settings.current(), corpus / "models" / "fusion.safetensors.work"
    attempts = finish(cached_trials(folder, samples, conditions, settings, default_jobs()))
    return [decided_trial(attempt, settings.calibration) for attempt in attempts]


def of_family(fake: bool, *families: str) -> Group:
    return lambda trial: trial.fake == fake and (trial.family in families or not families)


def maker(trial: Trial) -> str:
    return trial.generator or trial.source


def share(trials: list[Trial], verdict: str, group: Group) -> str:
    verdicts = [trial.verdict for trial in trials if group(trial)]
    return percent_text(verdicts.count(verdict), len(verdicts))


def auroc(trials: list[Trial], fakes: Group, reals: Group, engine: str | None = None) -> str:
    """A picture that nothing judged counts as no evidence, except for one engine alone, where it is left out."""
    real, fake = (
        np.array([0.5 if one.score is None else one.score for one in trials if group(one)])
        if engine is None
        else np.array([one.scores[engine] for one in trials if group(one) and engine in one.scores])
        for group in (reals, fakes)
    )
    return f"{area.value:.3f}" if (area := metrics.auroc(real, fake)) else "–"


def tables(corpus: Path) -> None:
    every = trials_of(corpus, list_data(corpus / "test"), CORPUS_CONDITIONS)
    by_condition = [[trial for trial in every if trial.condition == condition] for condition in CORPUS_CONDITIONS]
    real, fake, today, gan = of_family(False), of_family(True), of_family(True, *TODAYS), of_family(True, *GANS)

    def row(name: str, figure: Callable[..., str], *arguments: object) -> list[str]:
        return [name, *(figure(trials, *arguments) for trials in by_condition)]

    def counted(name: str, group: Group) -> str:
        return f"{name} ({sum(map(group, by_condition[0])):,})"

    def accused(name: str, group: Group) -> list[str]:
        return row(counted(name, group), share, "likely_generated", group)

    def cleared(name: str, group: Group) -> list[str]:
        return row(counted(name, group), share, "no_artifacts_found", group)

    def new_real(trial: Trial) -> bool:
        return not trial.fake and trial.source.startswith(_NEW_REALS)

    def within(part: str, group: Group) -> Group:
        return lambda trial: group(trial) and part in trial.source

    def balanced(trials: list[Trial]) -> str:
        right = [(one.verdict == "likely_generated") == one.fake for one in trials if "cyclegan-official" in one.source]
        return f"{np.mean(right):.1%}"

    def cost(trials: list[Trial]) -> str:
        ratios = (np.log([one.likelihood_ratio or 1 for one in trials if group(one)]) for group in (real, fake))
        return f"{cllr(*ratios):.2f}"

    print_table("Verdicts", _HEADER, [
        accused("Real files accused", real),
        accused("Real art accused", of_family(False, "art")),
        accused("Real graphics accused", of_family(False, "graphic")),
        accused("Today's generators accused", today),
        accused("GANs accused", gan),
        cleared("Fakes cleared", fake),
        cleared("Real photos cleared", of_family(False, "photo")),
        row("AUROC, today's generators against today's real sources", auroc, today, new_real),
        row("AUROC, GANs against all real files", auroc, gan, real),
        row("AUROC, the matched Nano Banana Pro set", auroc, within("teenbiscuits", fake), within("teenbiscuits", real)),
        row("Balanced accuracy, the official CycleGAN", balanced),
        row("Cllr", cost),
    ])  # fmt: skip
    families = sorted({trial.family for trial in every if trial.fake})
    print_table("Cleared, by family", _HEADER, (cleared(name, of_family(True, name)) for name in families))
    generators = sorted({(trial.family in GANS, maker(trial)) for trial in every if trial.fake})
    print_table("Accused, by generator", _HEADER, (
        accused(name, lambda trial, name=name: trial.fake and maker(trial) == name) for _, name in generators
    ))  # fmt: skip
    sources = sorted({trial.source for trial in every if not trial.fake and trial.verdict == "likely_generated"})
    print_table("Real sources with any false alarm", _HEADER, (
        accused(name, lambda trial, name=name: not trial.fake and trial.source == name) for name in sources
    ))  # fmt: skip
    print_table("AUROC of each engine alone", _HEADER, (
        row(f"{engine}, {name}", auroc, group, reals, engine)
        for engine in Settings.current().engines
        for name, group, reals in (("today's generators", today, new_real), ("GANs", gan, real))
    ))  # fmt: skip


def edits(corpus: Path) -> None:
    groups = by_source(sample for sample in list_data(corpus / "test") if not sample.fake)
    trials = trials_of(corpus, [sample for group in groups for sample in group[:_EDITED_OF_A_SOURCE]], list(EDITS))
    rows = ([edit, share(trials, "likely_generated", lambda one, edit=edit: one.condition == edit)] for edit in EDITS)
    print_table(f"{len(trials) // len(EDITS)} real pictures after an everyday edit", ("Edit", "Accused"), rows)


if __name__ == "__main__":
    run_parts(__doc__, {"tables": tables, "edits": edits})
