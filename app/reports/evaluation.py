"""An evaluation as text, as JSON, or as a page with its ROC curves."""

import io
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ganscope.app.reports.blocks import Block, Illustration, Table, Text
from ganscope.app.reports.document import write_blocks
from ganscope.app.reports.plotting import Figure
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.jobs.progress import Work
from ganscope.engines.outputs import writing_output
from ganscope.engines.registry import title_of
from ganscope.engines.settings import Settings
from ganscope.trainers.evaluation.results import ConditionResult, Estimate, Evaluation

_FIGURE_INCHES = (9.0, 3.0)


def evaluation_blocks(evaluation: Evaluation) -> Iterator[Block]:
    yield Text("title", "Evaluation")
    models = [(f"{model.kind.capitalize()} model", f"{model.name} {model.sha256[:12]}") for model in evaluation.models]
    storage = _figure(evaluation.format_and_size_auroc)
    yield Table([("Data", evaluation.data), *models, ("AUROC of file format and size alone", storage)], (0.36, 0.64))
    if evaluation.format_and_size_auroc and evaluation.format_and_size_auroc.low > 0.7:
        yield Text(
            "body",
            "This set is biased: how a file is stored gives its label away. Trust the recompressed conditions more.",
        )
    yield Text("body", "Brackets give 95% confidence intervals.")
    yield Illustration(_roc_figure(evaluation.conditions), "ROC curves")
    for result in evaluation.conditions:
        yield Text("heading", f"Condition: {result.condition}")
        yield Table(
            [
                ("AUROC", _figure(result.auroc)),
                *(
                    (f"AUROC, {title_of(engine).lower()} alone", _figure(area))
                    for engine, area in result.engine_auroc.items()
                    if area
                ),
                ("Average precision", f"{result.average_precision:.3f}"),
                ("Balanced accuracy of the verdict", f"{result.balanced_accuracy:.1%}"),
                ("Detections at 1% false alarms", _figure(result.detections_at_1_percent, ".1%")),
                ("Calibration error", f"{result.calibration_error:.3f}"),
                ("Cost of the likelihood ratios (Cllr)", f"{result.cllr:.3f}"),
            ],
            (0.36, 0.64),
        )
        rows = [
            (
                line.name if line in result.groups else f"{'fake' if line.fake else 'real'}/{line.name}",
                f"{line.images:,}",
                _figure(line.likely_generated, ".1%"),
                _figure(line.no_artifacts_found, ".1%"),
                _figure(line.auroc),
            )
            for line in (*result.groups, *result.sources)
        ]
        yield Table(
            rows,
            (0.29, 0.08, 0.21, 0.21, 0.21),
            ("Source", "Images", "Likely generated", "No artifacts found", "AUROC"),
        )
    if evaluation.unreadable:
        yield Text("heading", "Unreadable files")
        yield Table(list(evaluation.unreadable.items()), (0.5, 0.5))


def save_evaluation(evaluation: Evaluation, out: Path) -> None:
    suffix = out.suffix.lower()
    with writing_output(out, "evaluation", [evaluation.data]) as partial:
        if suffix == ".json":
            partial.write_bytes(msgspec.json.encode(evaluation))
        else:
            write_blocks(list(evaluation_blocks(evaluation)), partial, suffix, "GANscope evaluation")


def evaluate_into(data: Path, conditions: list[str], settings: Settings, outs: list[Path]) -> Work[Evaluation]:
    from ganscope.trainers.evaluation.summary import (
        evaluate,  # The window needs no scikit-learn.
    )

    evaluation = yield from evaluate(data, conditions, settings, default_jobs())
    for out in outs:
        save_evaluation(evaluation, out)
    return evaluation


def _figure(estimate: Estimate | None, spec: str = ".3f") -> str:
    return format(estimate, spec) if estimate else "–"


def _roc_figure(results: list[ConditionResult]) -> bytes:
    figure = Figure(_FIGURE_INCHES, dpi=130, layout="constrained")
    whole, strict = figure.subplots(1, 2)
    for axes, reach, title in ((whole, 1.0, "ROC curve"), (strict, 0.05, "Up to 5% false alarms")):
        for result in results:
            axes.plot(*result.roc, label=result.condition)
        axes.set(xlim=(0, reach), ylim=(0, 1.01), xlabel="False alarms", ylabel="Detections")
        axes.set_title(title, fontsize=10)
        axes.grid(alpha=0.3)
    whole.legend(loc="lower right", fontsize=8)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="jpeg", pil_kwargs={"quality": 92})
    return buffer.getvalue()
