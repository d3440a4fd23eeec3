"""Features of real pictures of every sort, against which a taught head learns. Run as a module: DATA FEATURES OUT"""

import sys
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from ganscope.engines.backbone.design import BackboneDesign
from ganscope.engines.backbone.features import token_columns
from ganscope.engines.files import write_whole
from ganscope.engines.jobs.progress import finish
from ganscope.engines.models.file import Arrays
from ganscope.resources import RESOURCES
from ganscope.trainers.data.dataset import describe, list_data
from ganscope.trainers.data.weights import source_weights
from ganscope.trainers.heads.examples import gather_examples
from ganscope.trainers.heads.pictures import WholePictures
from ganscope.trainers.run import Run

PATH = RESOURCES / "models" / "real-reference.safetensors"
_PICTURES = 2000
# Stored in 8 bits, which span this many standard deviations to either side.
_LEVELS_A_DEVIATION = 127 / 5


def read_reference() -> Arrays:
    """`rows` are standardised by `mean` and `deviation`; `source` numbers their sources."""
    arrays = safetensors.numpy.load_file(PATH)
    return arrays | {"rows": arrays["rows"] / np.float32(_LEVELS_A_DEVIATION)}


def write_reference(data: Path, features: Path, out: Path) -> None:
    samples, design = list_data(data), BackboneDesign()
    examples = finish(gather_examples(samples, Run(out, "", features=features), WholePictures(design)))
    totals, counts = torch.zeros(0), np.zeros(len(examples.samples))
    for view in ("whole", "half", "native"):
        if len(among := examples.features.rows_with(f"first.{view}")):
            stored = torch.from_numpy(examples.features.column(f"first.{view}"))
            tokens = stored[:, token_columns(design.first, stored.shape[1])].float()
            totals = totals if len(totals) else torch.zeros(len(counts), tokens.shape[1])
            totals[among] += tokens
            counts[among] += 1
    rows = examples.rows
    real = np.flatnonzero(~rows.fake & (counts > 0))
    chances = source_weights(rows.source[real], rows.fake[real], rows.key[real])
    chosen = np.random.default_rng(0).choice(real, min(_PICTURES, len(real)), replace=False, p=chances / chances.sum())
    means = totals[chosen].numpy() / counts[chosen, None]
    mean, deviation = means.mean(axis=0), means.std(axis=0) + 1e-4
    arrays = {
        "rows": ((means - mean) / deviation * _LEVELS_A_DEVIATION).round().clip(-127, 127).astype(np.int8),
        "mean": mean.astype(np.float32),
        "deviation": deviation.astype(np.float32),
        "source": rows.source[chosen],
    }
    metadata = {
        "command": "python -m ganscope.trainers.backbone.real_reference train features models/real-reference.safetensors",
        "seed": "0",
        "data": describe([sample for sample in samples if not sample.fake]),
        "terms": "Non-commercial research only, as the images are.",
    }
    write_whole(out, safetensors.numpy.save(arrays, metadata))


if __name__ == "__main__":
    write_reference(*map(Path, sys.argv[1:]))
