"""Measurements behind the figures in docs/. Each module prints Markdown: `python -m benchmarks.NAME CORPUS`."""
