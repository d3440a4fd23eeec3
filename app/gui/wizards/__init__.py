"""Training, measuring and managing models."""
