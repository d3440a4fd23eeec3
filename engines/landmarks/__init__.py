"""The landmark engine: the geometry of faces."""
