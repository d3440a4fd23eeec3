"""What every part of the window is built from. It knows nothing of cases."""
