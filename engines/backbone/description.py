"""The backbone engine's entry in the registry."""

from ganscope.engines.description import Description
from ganscope.engines.models.card import Card


def _networks(card: Card) -> tuple[str, ...]:
    return (card.preprocessing["backbone"],)


BACKBONE = Description(
    name="backbone",
    title="Textures",
    subject="The look of textures and shapes",
    method="The backbone engine scores a reduced copy of the picture from the features of DINOv2, a general vision network.",
    loader="ganscope.engines.backbone.detector:load",
    trainer="ganscope.trainers.backbone.training:train_backbone",
    downloads=_networks,
    heavy=True,
)
