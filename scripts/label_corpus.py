"""Writes labels.csv into each split of the public corpus, from its catalogue: label_corpus.py CATALOGUE CORPUS"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

KINDS = dict.fromkeys(("cyclegan", "pix2pix", "pggan", "stylegan", "other-gan"), "gan")
KINDS |= dict.fromkeys(("commercial", "open-weights", "diffusion"), "today")
# These collect prompts and pictures from the same posts.
GALLERIES = ("jamez-bondos/", "songguoxs/", "EvoLinkAI/", "freestylefly/", "PicoTrex/", "muset-ai/")


def write_labels(catalogue: Path, corpus: Path) -> None:
    splits = defaultdict(list)
    with catalogue.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            split, name = row["file"].split("/", 1)
            group = "prompt galleries" if row["repo"].startswith(GALLERIES) else row["repo"]
            generator = row["generator"] if row["family"] in KINDS else ""
            splits[split].append((name, KINDS.get(row["family"], ""), row["family"], generator, group))
    for split in ("train", "test"):
        with (corpus / split / "labels.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("file", "kind", "family", "generator", "group"), *splits[split]])


if __name__ == "__main__":
    write_labels(*map(Path, sys.argv[1:]))
