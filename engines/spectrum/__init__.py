"""The spectrum engine: traces that up-sampling leaves in the noise of native-resolution tiles."""
