"""The face engine: a head on frozen DINOv2 that knows faces alone, and so knows them far better."""
