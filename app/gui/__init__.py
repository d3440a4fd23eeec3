"""Qt views, wizards and background jobs."""
