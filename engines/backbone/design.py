"""Which networks and views a backbone model reads, as its card records it."""

from msgspec import Struct

from ganscope.engines.models.downloads import BASE_BACKBONE, SMALL_BACKBONE


class Reading(Struct, frozen=True):
    """Blocks are counted from 1. A network reads a picture's first `most_views` views, which are `side` px square."""

    network: str
    first_block: int
    last_block: int
    most_views: int = 1
    side: int = 224


class Framing(Struct, frozen=True):
    """Shorter sides in pixels, and how many tiles across make a mosaic."""

    whole: int = 256
    native_from: int = 321
    half_from: int = 640
    halved_from: int = 1536
    tiles: int = 4


class BackboneDesign(Struct, frozen=True):
    """`second` runs where `first` leaves a picture undecided. Every head has an output for each of `kinds`."""

    kinds: tuple[str, ...] = ()
    framing: Framing = Framing()
    first: Reading = Reading(SMALL_BACKBONE, 5, 8, most_views=2)
    second: Reading = Reading(BASE_BACKBONE, 5, 8, most_views=3)
    taught: tuple[str, ...] = ()
