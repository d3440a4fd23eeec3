"""Labelled folders, and what happens to pictures on their way to an analyst."""
