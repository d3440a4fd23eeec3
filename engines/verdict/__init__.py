"""From the engines' findings to a verdict with its reasons."""
