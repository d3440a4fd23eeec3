"""The face engine's entry in the registry."""

from ganscope.engines.description import Description, always
from ganscope.engines.models.card import Card

LOCATOR = "dlib"


def _files(card: Card) -> tuple[str, ...]:
    return card.preprocessing["reading"]["network"], LOCATOR


FACES = Description(
    name="faces",
    title="Face texture",
    subject="The face's look",
    method="The face-texture engine cuts a face out of its surroundings, turns it upright and reads it with DINOv2, a "
    "general vision network that is not trained further. A small head that has learned from faces alone scores what "
    "it sees, for GANs and for today's generators apart.",
    loader="ganscope.engines.faces.detector:FaceTextureDetector.load",
    trainer="ganscope.trainers.faces.training:train_faces",
    downloads=_files,
    heavy=always,
    selective=True,
)
