"""Exact binomial tails and bounds. SciPy is imported on use, to keep `import reticent` quick."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from reticent.arrays import Floats


def chance_of_at_most(events: ArrayLike, trials: ArrayLike, rate: float) -> Floats:
    """The binomial distribution function."""
    from scipy.special import betainc

    others = np.subtract(trials, events)
    return np.where(others > 0, betainc(np.maximum(others, 1), np.add(events, 1), 1 - rate), 1.0)


def upper_bound(events: ArrayLike, trials: ArrayLike, risk: ArrayLike) -> Floats:
    """The Clopper-Pearson bound, which the true rate exceeds with a chance of at most `risk`."""
    from scipy.special import betainccinv

    others = np.subtract(trials, events)
    return np.where(others > 0, betainccinv(np.add(events, 1), np.abs(others), risk), 1.0)


def fewest_trials(rate: float, risk: float) -> float:
    """How many trials with no event it takes to bound the true rate by `rate`."""
    if rate in (0, 1):
        return 0 if rate else math.inf
    return math.ceil(math.log(risk) / math.log1p(-rate))


@lru_cache(maxsize=256)  # every fold asks the same
def most_events(trials: int, rate: float, risk: float, *, windows: bool = False) -> int:
    """The most events that still bound the true rate by `rate`, or -1 if none is too many.

    With `windows`, the events may be any run of neighbouring trials, picked after seeing them.
    """
    if rate == 1:
        return trials
    passing, failing = -1, math.ceil(trials * rate)
    while failing - passing > 1:
        events = np.unique(np.linspace(passing + 1, failing - 1, 16).astype(int))
        chance = chance_of_at_most(events, trials, rate) * (trials - events + 1 if windows else 1)
        passing = events[chance <= risk].max(initial=passing)
        failing = events[chance > risk].min(initial=failing)
    return int(passing)
