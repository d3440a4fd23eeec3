"""The scan loop, and the pools that it feeds."""
