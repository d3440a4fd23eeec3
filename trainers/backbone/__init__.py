"""Training the heads on the frozen backbones."""
