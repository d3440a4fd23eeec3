"""How well and how fast copies are grouped, and what a report on 150 profiles costs."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pypdf
from PIL import Image

from benchmarks.common import measured_run, print_table, run_parts
from benchmarks.copies import CHANGES
from ganscope.app.casework.case import Case
from ganscope.app.casework.groups.find import find_groups
from ganscope.app.casework.groups.link import link_copies
from ganscope.app.casework.groups.stack import Stack
from ganscope.app.casework.results import Analysed
from ganscope.engines.jobs.progress import finish
from ganscope.engines.likeness import likeness_of, read_likeness
from ganscope.engines.media.evidence import load_picture
from ganscope.engines.media.picture import Picture, scaled
from ganscope.engines.record import Record
from ganscope.engines.settings import Settings

_A_SOURCE = 30
_LONGEST_SIDE = 640
_FILES = 100_000
_COPIED_EVERY = 4
_BLEND_SIDE = 96
_PROFILES = 150


def _sample(corpus: Path, most: int) -> Iterator[tuple[Path, Image.Image]]:
    """The first files of each source of `test`. Their names are hashes, so these are a random few."""
    for source in sorted(corpus.glob("test/*/*")):
        for path in sorted(source.iterdir())[:most]:
            image = load_picture(path).image
            yield path, scaled(image, min(1, _LONGEST_SIDE / max(image.size)))


def accuracy(corpus: Path) -> None:
    """Each picture has one copy, and all are grouped together. A copy cannot be reached by way of another."""
    random, paths, signatures = Random(0), [], []
    for number, (path, image) in enumerate(_sample(corpus, _A_SOURCE)):
        paths.append(path)
        signatures += [likeness_of(Picture(one)) for one in (image, CHANGES[number % len(CHANGES)](image, random))]
    leaders = finish(link_copies(Stack.of(filter(None, map(read_likeness, signatures)))))
    grouped = leaders[::2] == leaders[1::2]
    shares = {change.__name__: grouped[place :: len(CHANGES)] for place, change in enumerate(CHANGES)}
    rows = [(name, len(pairs), f"{pairs.mean():.1%}") for name, pairs in (shares | {"all": grouped}).items()]
    print_table("Copies", ("Change", "Pairs", "Grouped"), rows)
    sets = defaultdict(set)
    for place, leader in enumerate(leaders):
        sets[leader].add(paths[place // 2].relative_to(corpus))
    joined = sorted({pair for members in sets.values() for pair in combinations(sorted(members), 2)})
    print_table("Different files that were joined, to be looked at", ("One", "The other"), joined)


def _blends(corpus: Path) -> Iterator[tuple[str, Image.Image]]:
    """Endless pictures, each a mean of four from the corpus, and copies of some. A copy's name extends its original's."""
    random = Random(0)
    pool = [np.asarray(image.resize((_BLEND_SIDE, _BLEND_SIDE)), np.uint16) for _, image in _sample(corpus, 6)]
    used: set[frozenset[int]] = set()
    for number in count():
        chosen = random.sample(range(len(pool)), 4)
        # Two means that share three of their pictures can be one picture with a faint veil.
        triples = set(map(frozenset, combinations(chosen, 3)))
        if triples & used:
            continue
        used |= triples
        image = Image.fromarray((sum(pool[place] for place in chosen) // 4).astype(np.uint8))
        yield f"{number}", image
        if number % _COPIED_EVERY == 0:
            yield f"{number}-copy", random.choice(CHANGES)(image, random)


def scale(corpus: Path) -> None:
    settings = Settings.current(["spectrum"], device="cpu")
    with TemporaryDirectory() as folder:
        records = [
            Record(
                path=f"{folder}/{name}",
                sha256=hashlib.sha256(name.encode()).hexdigest(),
                verdict="inconclusive",
                width=image.width,
                height=image.height,
                likeness=likeness_of(Picture(image)),
            )
            for name, image in islice(_blends(corpus), _FILES)
        ]
        with Case(Path(folder) / "large.ganscope", create=True) as case:
            ids = case.add_files(record.path for record in records)
            case.store(
                [Analysed(id, settings, record, None) for id, record in zip(ids, records, strict=True)], settings
            )
        copies = sum(record.path.endswith("-copy") for record in records)
        before = os.times()
        seconds, megabytes = measured_run("similar", case.path, "--format", "jsonl")
        cpu = _cpu_since(before)
        with Case(case.path) as case:
            groups = finish(find_groups(case, case.rows(settings.key)))
    name_of = {id: record.path.removesuffix("-copy") for id, record in zip(ids, records, strict=True)}
    right = sum(len({name_of[id] for id in group.ids}) == 1 for group in groups)
    row = (
        f"{_FILES:,}",
        f"{seconds:.0f}",
        f"{cpu:.0f}",
        f"{megabytes:.0f}",
        f"{right / copies:.1%}",
        len(groups) - right,
    )
    print_table("Scale", ("Files", "Seconds", "CPU seconds", "MB", "Copies grouped", "Wrong groups"), [row])


def report(corpus: Path) -> None:
    """A PDF of 150 generated faces of 1,024 px, scanned with the default engines."""
    faces = sorted((corpus / "train" / "fake" / "tpdne-junguler").iterdir())[:_PROFILES]
    with TemporaryDirectory() as folder:
        case, out = Path(folder) / "profiles.ganscope", Path(folder) / "profiles.pdf"
        measured_run("scan", *faces, "--case", case)
        before = os.times()
        seconds, megabytes = measured_run("report", case, "--out", out)
        row = (len(pypdf.PdfReader(out).pages), f"{seconds:.1f}", f"{_cpu_since(before):.1f}", f"{megabytes:.0f}")
    print_table("Report", ("Pages", "Seconds", "CPU seconds", "MB"), [row])


def _cpu_since(before: os.times_result) -> float:
    now = os.times()
    return now.children_user + now.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    run_parts(__doc__, {"accuracy": accuracy, "scale": scale, "report": report})
