"""From an edge between cells to a number between scores."""

import math
import sys

from reticent.metrics.counts import Counts


def threshold_at(counts: Counts, edge: int) -> float:
    """A threshold midway across this edge, or an infinite one beyond the first or last cell."""
    if edge in (0, len(counts)):
        return math.inf if edge else -math.inf
    return between(float(counts.highest[edge - 1]), float(counts.lowest[edge]))


def between(below: float, above: float) -> float:
    """A number in ``(below, above]`` near the middle, with few enough digits to print in full."""
    if math.isinf(below) and math.isinf(above):
        return 0.0
    if math.isinf(below):
        return max(above - max(abs(above), 1), -sys.float_info.max)
    if math.isinf(above):
        return min(below + max(abs(below), 1), sys.float_info.max)
    middle, tolerance = below / 2 + above / 2, above / 100 - below / 100
    for digits in range(17):
        short = float(f"{middle:.{digits}e}")
        if abs(short - middle) <= tolerance and below < short <= above:
            return short
    return above  # the two are neighbouring floats
