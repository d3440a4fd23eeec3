"""Training, calibration and evaluation. Long work is a generator of progress events."""
