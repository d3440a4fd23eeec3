"""Features of every variant of every training picture. Each is computed once, and kept in one file for its source."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import safetensors.numpy
import torch
from PIL import Image

from ganscope.engines.backbone.design import Reading
from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.views import Views
from ganscope.engines.files import replacing
from ganscope.engines.jobs.parallel import stream_in_processes
from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.models.file import Arrays
from ganscope.engines.problems import Problem
from ganscope.engines.record import REGIMES, Quality
from ganscope.trainers.data.dataset import Sample, by_source, processes_for
from ganscope.trainers.data.handling import VARIANTS

MOST_OF_A_SOURCE = 400
_ROWS_AT_ONCE = 96
_COMPRESSIONS = ("none", "jpeg", "heavy")


class Row(NamedTuple):
    columns: Arrays
    views: Views

    @classmethod
    def of(cls, sample: Sample, variant: str, quality: Quality, side: int, views: Views, **more: np.ndarray) -> "Row":
        columns = {
            "key": sample.key,
            "variant": VARIANTS.index(variant),
            "compression": _COMPRESSIONS.index(quality.compression),
            "regime": REGIMES.index(quality.regime),
            "side": side,
        }
        return cls({name: np.asarray(value) for name, value in columns.items()} | more, views)


class Extractor(Protocol):
    """Which rows a picture gives. `count` is the number of variants that calibration needs of it."""

    @property
    def readings(self) -> dict[str, Reading]:
        """The network that reads the rows' views at each stage."""

    def rows_of(self, sample: Sample, image: Image.Image, count: int) -> list[Row]: ...

    def path_for(self, folder: Path, group: list[Sample], count: int) -> Path: ...


@dataclass(frozen=True)
class Features:
    """A row for each picture and variant. A stage's features of a view exist only for the rows that have that view."""

    files: list[Path]
    samples: dict[int, Sample]

    def column(self, name: str) -> np.ndarray:
        return np.concatenate([part for part in self._parts(name) if part is not None])

    def rows_with(self, name: str) -> np.ndarray:
        starts = np.cumsum([0, *(0 if keys is None else len(keys) for keys in self._parts("key"))])
        parts = zip(starts, self._parts(f"rows.{name}"), strict=False)
        return np.concatenate([np.zeros(0, int), *(start + rows for start, rows in parts if rows is not None)])

    @cached_property
    def described(self) -> list[tuple[Sample, str, Quality]]:
        if not any(keys is not None for keys in self._parts("key")):
            raise Problem("No image is usable: each needs texture and sides of 128 px.")
        columns = (self.column(name).tolist() for name in ("key", "variant", "compression", "regime"))
        return [
            (self.samples[key], VARIANTS[variant], Quality(_COMPRESSIONS[compression], REGIMES[regime]))  # type: ignore[arg-type]
            for key, variant, compression, regime in zip(*columns, strict=True)
        ]

    def _parts(self, name: str) -> Iterator[np.ndarray | None]:
        for path in self.files:
            with safetensors.safe_open(path, "numpy") as file:
                yield file.get_tensor(name) if name in file.keys() else None  # noqa: SIM118 - it is no mapping


def extract(
    folder: Path, samples: list[Sample], count: int, extractor: Extractor, device: torch.device
) -> Work[Features]:
    sources = [group[:MOST_OF_A_SOURCE] for group in by_source(samples)]
    paths = [extractor.path_for(folder, group, count) for group in sources]
    left = [(path, group) for path, group in zip(paths, sources, strict=True) if not path.exists()]
    pending = [sample for _, group in left for sample in group]
    readings = extractor.readings if pending else {}
    networks = {stage: (Backbone(reading, device), reading.most_views) for stage, reading in readings.items()}
    prepare = partial(_rows_of, count=count, extractor=extractor)
    # On a CPU the networks need the cores, and handling the pictures is a small part of the work.
    processes = 1 if networks and device.type == "cpu" else processes_for(len(pending))
    done = 0
    with closing(stream_in_processes(prepare, pending, processes)) as arriving:
        for path, group in left:
            gathered = _Gathered(networks)
            for rows in islice(arriving, len(group)):
                gathered.add(rows)
                done += 1
                yield Progress("Extracting features", done, len(pending))
            with replacing(path) as unfinished:
                safetensors.numpy.save_file(gathered.arrays(), unfinished)
    return Features(paths, {sample.key: sample for group in sources for sample in group})


def _rows_of(sample: Sample, count: int, extractor: Extractor) -> list[Row]:
    try:
        image = load_picture(sample.path).image
    except Problem:
        return []
    return extractor.rows_of(sample, image, count)


class _Gathered:
    def __init__(self, networks: dict[str, tuple[Backbone, int]]) -> None:
        self._networks = networks
        self._waiting: list[Row] = []
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)
        self._count = 0

    def add(self, rows: list[Row]) -> None:
        self._waiting += rows
        if len(self._waiting) >= _ROWS_AT_ONCE:
            self._read()

    def arrays(self) -> Arrays:
        if self._waiting:
            self._read()
        return {name: np.concatenate(parts) for name, parts in self._parts.items()}

    def _read(self) -> None:
        rows, self._waiting = self._waiting, []
        for name in rows[0].columns:
            self._parts[name].append(np.stack([row.columns[name] for row in rows]))
        for stage, (backbone, most_views) in self._networks.items():
            read = [(number, view) for number, row in enumerate(rows) for view in islice(row.views, most_views)]
            features = backbone.features(np.stack([rows[number].views[view] for number, view in read]))
            stored, (numbers, names) = features.half().cpu().numpy(), map(np.array, zip(*read, strict=True))
            for view in set(names.tolist()):
                self._parts[f"{stage}.{view}"].append(stored[names == view])
                self._parts[f"rows.{stage}.{view}"].append(self._count + numbers[names == view])
        self._count += len(rows)
