"""Training the map on pictures with edited areas."""
