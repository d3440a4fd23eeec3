"""The rules by which a file declares an AI origin."""
