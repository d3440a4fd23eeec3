"""Many files at once: the gallery, the table and their filters."""
