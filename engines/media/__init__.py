"""Reading, hashing and decoding evidence, and what a file says of itself."""
