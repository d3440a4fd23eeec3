"""Labelled folders, and their split into what trains and what is held back."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ganscope.engines.files import printable
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.media.walk import walk
from ganscope.engines.models.card import GAN, GENERATED, TODAY
from ganscope.engines.problems import Problem

LABELS = "labels.csv"
_PICTURES_WORTH_A_PROCESS = 40
_HELD_BACK_SHARE = 1 / 5
_MOST_OF_A_HELD_OUT_SOURCE, _MOST_BESIDE_HELD_OUT_SOURCES, _MOST_OTHERWISE = 400, 100, 1000


@dataclass(frozen=True)
class Sample:
    """`kind` is a fake's kind of maker. Sources of one `group` may share pictures, so they stay on one side."""

    path: Path
    name: str
    source: str
    fake: bool
    unseen_source: bool = False
    kind: str = GENERATED
    family: str = ""
    generator: str = ""
    group: str = ""

    @property
    def key(self) -> int:
        """The same for this file wherever its data set lies, so that splits and random edits repeat anywhere."""
        return int.from_bytes(hashlib.sha256(self.name.encode()).digest()[:7])

    def random(self, *salt: int) -> np.random.Generator:
        return np.random.default_rng([self.key, *salt])


def list_folder(folder: Path, fake: bool) -> list[Sample]:
    if not folder.is_dir():
        raise Problem(f"There is no folder {folder}.")
    samples = []
    for entry in walk([folder], follow_links=True):
        parts = Path(entry.path).relative_to(folder).parts
        if entry.problem is None and not any(part.startswith(".") for part in parts):
            source = printable(parts[0]) if len(parts) > 1 else "(top level)"
            name = printable("/".join(("fake" if fake else "real", *parts)))
            samples.append(Sample(Path(entry.path), name, source, fake, group=source))
    if not samples:
        raise Problem(f"The folder {folder} is empty.")
    return samples


def list_labelled(real: Path, fake: Path) -> list[Sample]:
    return list_folder(real, fake=False) + list_folder(fake, fake=True)


def list_data(data: Path) -> list[Sample]:
    """With what `labels.csv` says of each file, if the folder has one."""
    samples = list_labelled(data / "real", data / "fake")
    if not (data / LABELS).exists():
        return samples
    with (data / LABELS).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file)
        if "file" not in (rows.fieldnames or ()):
            raise Problem(f"{data / LABELS} needs a column named file, and commas between its columns.")
        labels = {row["file"]: row for row in rows}
    return [_labelled(sample, labels.get(sample.name, {})) for sample in samples]


def _labelled(sample: Sample, row: dict[str, str]) -> Sample:
    kind, family, generator, group = (row.get(name) or "" for name in ("kind", "family", "generator", "group"))
    if kind not in ("", GAN, TODAY):
        raise Problem(f"{LABELS} gives {sample.name} the kind {kind!r}. A kind is {GAN}, {TODAY} or empty.")
    return replace(sample, kind=kind or GENERATED, family=family, generator=generator, group=group or sample.group)


def by_source(samples: Iterable[Sample]) -> list[list[Sample]]:
    """One list for each label and source, each in a fixed, shuffled order."""
    groups = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: sample.key):
        groups[sample.fake, sample.source].append(sample)
    return [groups[name] for name in sorted(groups)]


def of_kinds(samples: list[Sample], kinds: Collection[str]) -> list[Sample]:
    """Every real image, and the fakes of these kinds. No kinds means all."""
    return [sample for sample in samples if not (sample.fake and kinds) or sample.kind in kinds]


def split(samples: list[Sample], hold_out: Collection[str] = ()) -> tuple[list[Sample], list[Sample]]:
    """Hold back the named sources whole, and a fifth of every other."""
    if unknown := set(hold_out) - {sample.source for sample in samples}:
        raise Problem(f"There is no source named {', '.join(sorted(unknown))} to hold out.")
    training, held_back = [], []
    for group in by_source(samples):
        if group[0].source in hold_out:
            held_back += [replace(one, unseen_source=True) for one in group[:_MOST_OF_A_HELD_OUT_SOURCE]]
        else:
            count = min(
                round(len(group) * _HELD_BACK_SHARE), _MOST_BESIDE_HELD_OUT_SOURCES if hold_out else _MOST_OTHERWISE
            )
            held_back += group[:count]
            training += group[count:]
    return training, held_back


def processes_for(pictures: int) -> int:
    return min(default_jobs(), pictures // _PICTURES_WORTH_A_PROCESS)


def fingerprint(samples: Iterable[Sample], *settings: object) -> str:
    """Names a run by its files and settings, so that only the very same run resumes from its checkpoints."""
    digest = hashlib.sha256(repr(settings).encode())
    for sample in samples:
        status = sample.path.lstat()
        digest.update(f"{sample.name} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:16]


def describe(samples: list[Sample]) -> str:
    fakes = sum(sample.fake for sample in samples)
    sources = sorted({sample.source for sample in samples})
    return f"{len(samples) - fakes:,} real and {fakes:,} generated images from: {', '.join(sources)}"
