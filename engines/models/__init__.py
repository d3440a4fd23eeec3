"""Model files, the store that keeps them, and pretrained downloads."""
