"""From the engines' logits to likelihood ratios and thresholds."""
