"""The backbone engine: a small head on frozen DINOv2, for pictures whose fine traces are gone."""
