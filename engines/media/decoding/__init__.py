"""A reader for each family of picture formats, and the steps from stored pixels to upright 8-bit RGB."""
