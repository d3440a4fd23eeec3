"""The backbone engine's entry in the registry."""

from ganscope.engines.description import Description, always
from ganscope.engines.models.card import Card


def _networks(card: Card) -> tuple[str, ...]:
    if "backbone" in card.preprocessing:  # Format 1 reads one network.
        return (card.preprocessing["backbone"],)
    return tuple(card.preprocessing[stage]["network"] for stage in ("first", "second"))


BACKBONE = Description(
    name="backbone",
    title="Textures",
    subject="The look of textures and shapes",
    method="The texture engine reads a reduced copy of the picture, and small tiles of it at half and at full size, with "
    "DINOv2, a general vision network that is not trained further. Small heads score what it sees, for GANs and for "
    "today's generators apart. A larger DINOv2 reads the picture again where the smaller one leaves it undecided. Before "
    "a picture is cleared, the smaller one and a network on its noise search all of it for an area that differs from the rest.",
    loader="ganscope.engines.backbone.detector:load",
    trainer="ganscope.trainers.backbone.training:train_backbone",
    downloads=_networks,
    last_look="ganscope.engines.areas.mapping:AreaSearch.load",
    heavy=always,
)
