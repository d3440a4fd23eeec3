"""The spectrum engine's entry in the registry."""

from ganscope.engines.description import Description
from ganscope.engines.models.card import Card


def _is_a_papers_network(card: Card) -> bool:
    return card.preprocessing.get("architecture", "compact") != "compact"


SPECTRUM = Description(
    name="spectrum",
    title="Spectrum",
    subject="The fine noise",
    method="The spectrum engine scores tiles of the picture at its own resolution, with a small neural network that "
    "reads their fine noise and its spectrum. A generator enlarges its image in steps, which repeats the spectrum and "
    "leaves peaks at 1/4 and 3/4 of its width, which is ±1/4 cycle a pixel (Zhang, Karaman and Chang, 2019).",
    loader="ganscope.engines.spectrum.detector:SpectrumDetector.load",
    trainer="ganscope.trainers.spectrum.training:train_spectrum",
    heavy=_is_a_papers_network,
    quick=True,
)
