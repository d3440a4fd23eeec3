"""Which spectrum network a model is, as its card records it."""

from typing import Literal

from msgspec import Struct

from ganscope.engines.media.picture import MAX_TILES, TILE

Architecture = Literal["compact", "resnet34", "densenet121"]
Input = Literal["spectrum", "pixels", "both"]
Band = Literal["all", "low", "middle", "high"]


class NetworkDesign(Struct, frozen=True):
    architecture: Architecture = "compact"
    input: Input = "both"
    band: Band = "all"
    tiles: int = MAX_TILES

    @property
    def tile(self) -> int:
        return TILE if self.architecture == "compact" else 224
