"""Training the spectrum engine."""
