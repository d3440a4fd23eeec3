"""The open case and its scan, which every view follows."""
