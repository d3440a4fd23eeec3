"""Shows whether an image was generated, and why."""
