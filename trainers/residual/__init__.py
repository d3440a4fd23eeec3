"""Training the residual engine."""
