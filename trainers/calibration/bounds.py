"""How strong a likelihood ratio the calibration data can support, and what the ratios cost."""

import numpy as np

_LOG_RATIOS = np.arange(0, 14, 0.01)


def supported_bounds(real: np.ndarray, fake: np.ndarray) -> tuple[float, float]:
    """The empirical lower and upper bound (ELUB; Vergeer and others, 2016), from each class's log ratios.

    With one more wholly misleading ratio in each class, they are where deciding by the ratios stops being better
    than deciding without them.
    """
    return -_upper_bound(-fake, -real), _upper_bound(real, fake)


def _upper_bound(innocent: np.ndarray, guilty: np.ndarray) -> float:
    false_alarms = (len(innocent) - np.searchsorted(np.sort(innocent), _LOG_RATIOS, "right") + 1) / (len(innocent) + 1)
    misses = (np.searchsorted(np.sort(guilty), _LOG_RATIOS, "right") + 1) / (len(guilty) + 1)
    worse_than_nothing = misses + np.exp(_LOG_RATIOS) * false_alarms > 1
    return float(_LOG_RATIOS[max(0, int(np.append(worse_than_nothing, True).argmax()) - 1)])


def cllr(real: np.ndarray, fake: np.ndarray) -> float:
    """The cost of log ratios in bits: 0 is perfect, and 1 is what saying nothing costs."""
    return float((np.logaddexp(0, real).mean() + np.logaddexp(0, -fake).mean()) / (2 * np.log(2)))
