"""The uncertainty of a measured share."""

import math

_Z = 1.959964


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """At 95%. SciPy has it too, but takes a second to import, and the window shows it for every file."""
    centre = count + _Z**2 / 2
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max(0.0, (centre - reach) / (total + _Z**2)), min(1.0, (centre + reach) / (total + _Z**2))
