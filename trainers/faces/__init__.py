"""Training the face engine."""
