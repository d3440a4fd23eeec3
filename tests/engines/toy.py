"""An engine that finds red pictures generated."""

import numpy as np

from ganscope.engines.description import Description
from ganscope.engines.finding import Finding
from ganscope.engines.models.card import Card, Rule, Term
from ganscope.engines.models.file import write_model
from ganscope.engines.record import REGIMES


class Redness:
    def __init__(self, model, device):
        self._even = float(model.arrays()["even"])

    def prepare(self, picture, region):
        return np.asarray(picture.image).mean(axis=(0, 1))

    def score(self, batch):
        return [
            Finding("Its colour was weighed.", {"redness": float(red - green - self._even)}) for red, green, _ in batch
        ]


def describe(folder):
    terms = {"generated": Term({"redness": 0.1}, 0)}
    rules = [
        Rule(regime=one, terms=terms, accuse_from=3, clear_below=-3, may_clear=False, bounds=(-5, 5)) for one in REGIMES
    ]
    card = Card(kind="redness", name="redness-1", calibration=rules, command="", seed=0, data="", terms="")
    write_model(folder / "redness.safetensors", card, {"even": np.array(10.0)})
    return Description(
        "redness", "Redness", "Its colour", "It weighs red against green.", f"{__name__}:Redness", folder=folder
    )
