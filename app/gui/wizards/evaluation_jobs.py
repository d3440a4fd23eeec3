"""The evaluation dialog's work, which runs in a job's process: the window loads neither matplotlib nor scikit-learn."""

from pathlib import Path

from ganscope.app.reports.blocks import Table, Text
from ganscope.app.reports.evaluation import evaluate_into, evaluation_blocks, save_evaluation
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.outputs import guard_output
from ganscope.engines.settings import Settings
from ganscope.trainers.evaluation.results import Evaluation


def measure(data: Path, conditions: list[str], settings: Settings) -> Work[tuple[Evaluation, list[Text | Table]]]:
    """The result, and its text and tables."""
    evaluation = yield from evaluate_into(data, conditions, settings, [])
    return evaluation, [block for block in evaluation_blocks(evaluation) if isinstance(block, Text | Table)]


def save(evaluation: Evaluation, out: Path, protected: list[str]) -> Work[Path]:
    yield Progress("Saving", 0, 0)
    guard_output(out, "evaluation", protected)
    save_evaluation(evaluation, out)
    return out
