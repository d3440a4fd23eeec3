"""The parts of a file that are judged by themselves: items, pictures within a picture, and spans of a video."""
