"""The landmark engine's entry in the registry."""

from ganscope.engines.description import Description
from ganscope.engines.models.card import Card


def _locator(card: Card) -> tuple[str, ...]:
    return (card.locator,) if card.locator else ()


LANDMARKS = Description(
    name="landmarks",
    title="Face geometry",
    subject="The face's geometry",
    method="The landmark engine places 68 points on each face, aligns them to a standard face and scores their geometry "
    "with a support vector machine (Yang and others, 2019).",
    loader="ganscope.engines.landmarks.detector:LandmarkDetector.load",
    trainer="ganscope.trainers.landmarks.training:train_landmarks",
    downloads=_locator,
)
