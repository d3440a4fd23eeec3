"""The residual engine: what a decoder's grid leaves in the noise of the whole picture."""
