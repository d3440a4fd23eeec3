"""Training the landmark engine and the face finder."""
