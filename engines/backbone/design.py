"""Which networks and views a backbone model reads, as its card records it."""

from msgspec import Struct


class Reading(Struct, frozen=True):
    """Blocks are counted from 1."""

    network: str
    first_block: int
    last_block: int
