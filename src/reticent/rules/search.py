"""Branch and bound over thresholds, and over pairs of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reticent.arrays import Indices, Mask
from reticent.rules.curve import Boxes

Keys = Sequence[NDArray[Any]]
Ranking = Callable[[Boxes], Keys]
"""Keys to maximise, the most important first. No rule in a box may exceed any key of the box."""

_FIRST_BOXES = 1 << 10
_BATCH = 1 << 13  # bounds memory where a flat objective keeps many boxes alive


class Found(NamedTuple):
    """The best rule on the edges, and the cells inside which a better one may still lie."""

    low: int
    high: int
    undecided: Mask


def search(ranking: Ranking, divisible: Mask, *, pairs: bool) -> Found:
    """Find the best rule with one threshold or with two. Ties go to the lowest thresholds.

    A box spans `width` cells for each threshold. Its first rule is a candidate, and it is split
    further only while its bound is no worse than the best candidate so far.
    """
    last = len(divisible)
    # A threshold within a divisible cell is bounded by the cell's far edge.
    reach = np.arange(last + 1)
    reach[:-1] += divisible
    undecided = np.zeros(last + 1, dtype=bool)
    branches = 4 if pairs else 16
    width = 1
    while (last // width + 1) ** (2 if pairs else 1) > _FIRST_BOXES:
        width *= branches

    def rank(boxes: Boxes) -> Keys:
        return [*ranking(boxes), -boxes.low, -boxes.high]

    origin = np.zeros(1, dtype=np.intp)
    pending = [(*_children(origin, origin, np.arange(0, last + 1, width), last, pairs), width)]
    best: tuple[float, ...] = ()
    while pending:
        low, high, width = pending.pop()
        best = max(best, _greatest(rank(Boxes.points(low, high))))
        low_end, high_end = (reach[np.minimum(edge + width - 1, last)] for edge in (low, high))
        boxes = Boxes(low, low_end, high, high_end)
        if width == 1:
            boxes = boxes.take((low_end > low) | (high_end > high))
        if len(boxes.low):
            boxes = boxes.take(_at_least(rank(boxes), best))
        if width == 1:
            undecided[boxes.low] = undecided[boxes.high] = True
            continue
        steps = np.arange(0, width, width // branches)
        for start in range(0, len(boxes.low), _BATCH // 16):
            low, high = boxes.low[start:][: _BATCH // 16], boxes.high[start:][: _BATCH // 16]
            pending.append((*_children(low, high, steps, last, pairs), width // branches))

    best_low, best_high = -int(best[-2]), -int(best[-1])
    return Found(best_low, best_high, undecided[:-1] & divisible)


def _children(
    low: Indices, high: Indices, steps: Indices, last: int, pairs: bool
) -> tuple[Indices, Indices]:
    low_steps, high_steps = steps, steps
    if pairs:
        low_steps, high_steps = steps.repeat(len(steps)), np.tile(steps, len(steps))
    low, high = (low[:, None] + low_steps).ravel(), (high[:, None] + high_steps).ravel()
    valid = (low <= high) & (high <= last)
    return low[valid], high[valid]


def _greatest(keys: Keys) -> tuple[float, ...]:
    leaders = np.flatnonzero(keys[0] == keys[0].max())
    for key in keys[1:]:
        if len(leaders) == 1:
            break
        leaders = leaders[key[leaders] == key[leaders].max()]
    return tuple(float(key[leaders[0]]) for key in keys)


def _at_least(keys: Keys, best: tuple[float, ...]) -> Mask:
    verdict = keys[-1] >= best[-1]
    for key, bar in zip(keys[-2::-1], best[-2::-1], strict=True):
        verdict = (key > bar) | ((key == bar) & verdict)
    return verdict
